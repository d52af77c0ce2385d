"""The wiring report's page."""

from collections.abc import Hashable, Sequence
from typing import Any
from urllib.parse import urlencode

import pandas as pd

from gridsift.core.findings import Finding
from gridsift.core.language import LANGUAGES, Language
from gridsift.core.types import Floats
from gridsift.grid.bulk import no_garbage_collection
from gridsift.grid.devices import KINDS
from gridsift.grid.ledger import Grid, count_kinds
from gridsift.grid.recognizer import Recognition, WiringRecognizer, by_importance
from gridsift.grid.schemes import OTHER_NAMES, UNKNOWN, scheme_name
from gridsift.grid.versions import CHANGES, count_rebuilt
from gridsift.grid.yard.features import FEATURES
from gridsift.report.colors import MUTED, class_color
from gridsift.report.html import render
from gridsift.report.tree_diagram import tree_diagram
from gridsift.report.wiring.drawings import draw_levels
from gridsift.report.words import ReaderWording

_FIELDS = (
    *("station", "id", "kv", "scheme", "nearest", "probability", "rule", "reason", "value"),
    *("drawing", "names", "deviations", "change"),
)


@no_garbage_collection()
def render_wiring(
    grid: Grid,
    answers: Sequence[Recognition],
    features: Floats,
    recognizer: WiringRecognizer,
    *,
    findings: Sequence[Finding],
    changes: pd.DataFrame | None,
    threshold: float,
    source: str,
    lang: Language,
    n_jobs: int = 1,
) -> str:
    """Fill the page. Its script makes the counts and the list, so that the slider can move them."""
    model = recognizer.rule_model(lang)
    labels = [*recognizer.schemes, UNKNOWN]
    wording = ReaderWording(model, lang)
    changed = {} if changes is None else dict(changes[["level_id", "change"]].to_numpy())
    # Levels that are built alike share their drawing, their features and their words.
    drawings: dict[str, int] = {}
    values: dict[tuple[float, ...], int] = {}
    words: dict[str, int] = {}
    levels = []
    drawn = draw_levels(grid.levels, n_jobs)
    for level, answer, row, drawing in zip(grid.levels, answers, features, drawn, strict=True):
        number = {place: n for n, place in enumerate(drawing.places)}
        deviations = [
            (_place(words, why.say(lang)), [number[p] for p in by_importance(level, places)])
            for why, places in answer.deviations
        ]
        levels.append(
            [
                *(level.substation, level.id, level.nominal_kv),
                *(labels.index(answer.scheme), labels.index(answer.nearest)),
                *(round(answer.probability, 4), answer.rule),
                answer.reason and _place(words, answer.reason.say(lang)),
                _place(values, tuple(row[: len(FEATURES)].tolist())),
                _place(drawings, drawing.json),
                *([level.devices[place].name for place in number], deviations),
                changed.get(level.id),
            ]
        )
    data = {
        "fields": _FIELDS,
        "levels": levels,
        "drawings": list(drawings),
        "values": [[f"{value:g}" for value in row] for row in values],
        "words": list(words),
        "schemes": [_scheme(label, k, lang) for k, label in enumerate(labels)],
        "rules": [
            [(wording.condition(c), c.columns) for c in rule.conditions] for rule in model.rules()
        ],
    }
    return render(
        "wiring/report.html",
        lang,
        source=source,
        grid=grid,
        devices=[(KINDS[kind], n) for kind, n in count_kinds(grid.devices).items()],
        findings=findings,
        n_examples=len(recognizer.examples),
        n_deviating=sum(bool(answer.deviations) for answer in answers),
        threshold=threshold,
        changes=None if changes is None else list(changes.itertuples()),
        n_rebuilt=0 if changes is None else count_rebuilt(changes),
        kinds_of_change=CHANGES,
        scheme_name=scheme_name,
        link=lambda id: "#" + urlencode({"level": id}),
        data=data,
        tree=tree_diagram(model, lang, [scheme_name(str(c)).say(lang) for c in model.classes]),
    )


def _place(numbered: dict[Any, int], key: Hashable) -> int:
    return numbered.setdefault(key, len(numbered))


def _scheme(label: str, k: int, lang: Language) -> dict[str, Any]:
    """``others`` are the further names that a search finds it by."""
    name = scheme_name(label)
    others = [*OTHER_NAMES.get(label, ()), *(name.say(one) for one in LANGUAGES if one != lang)]
    return {
        "label": label,
        "name": name,
        "others": [other.lower() for other in others],
        "color": MUTED if label == UNKNOWN else class_color(k),
    }
