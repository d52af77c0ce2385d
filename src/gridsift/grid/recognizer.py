"""Naming each voltage level's busbar scheme, and learning from corrections."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import as_file, files
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import numpy as np
import pandas as pd
from msgspec.structs import replace

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Language, Text, listing
from gridsift.data.columns import Column
from gridsift.files.output import new_file
from gridsift.grid.devices import BREAKERS, FEEDERS
from gridsift.grid.labels import read_labels, select_corrections
from gridsift.grid.learning.stored import FORMAT, KIND, Recipe, RecognizerFile
from gridsift.grid.learning.teaching import (
    grafted,
    level_mark,
    merge_examples,
    taught_regions,
    upgraded_examples,
)
from gridsift.grid.ledger import Grid, Level
from gridsift.grid.schemes import SCHEMES, UNKNOWN, labelled, scheme_name
from gridsift.grid.yard.deviations import REASONS, Deviation, unlike
from gridsift.grid.yard.features import CAPS, FEATURE_SET, FEATURES, N_OUTLINE, deciding
from gridsift.grid.yard.structure import YardOutline, find_structure
from gridsift.grid.yard.survey import YardSurvey
from gridsift.model.model import Model
from gridsift.model.stored import read_stored
from gridsift.model.tree import Tree

DEFAULT_THRESHOLD = 0.5
SHIPPED = files("gridsift.grid") / "recognizer.json"
TABLE_COLUMNS = (
    *("substation", "level_id", "nominal_kv", "scheme", "probability", "rule"),
    *("nearest", "deviations", "structure"),
)

# Any deviation puts a level below 0.9, and so below all regular ones. It falls below the default
# threshold when two thirds of the yard deviate, which hardly one generated yard in 2,000 does.
_WITH_DEVIATIONS, _PER_SHARE = 0.9, 0.6
_MOST_NAMES = 12  # those of a whole string

_LABELS = Text("The labels")
_TAUGHT = Text("Built like an example that was taught")
_OF_TAUGHT_KIND = Text("Of the same kind as an example that was taught")
_NO_BREAKER = Text("Too incomplete to tell: the busbars have no breaker")


class Recognition(NamedTuple):
    """A level's scheme before any threshold.

    ``rule`` is the number of the tree's rule that the level meets. If that did not give the
    answer, ``reason`` says what did. Each deviation has its words and its devices' places.
    """

    scheme: str
    probability: float
    rule: int
    reason: Text | None
    nearest: str
    deviations: list[tuple[Text, list[int]]]
    structure: str

    def named(self, threshold: float = DEFAULT_THRESHOLD) -> str:
        return self.scheme if round(self.probability, 4) >= threshold else UNKNOWN


class WiringRecognizer:
    """Names busbar schemes with a learned tree. Start from `default` or `load`.

    Attributes
    ----------
    schemes : the labels that it can give.
    examples : the yards that users have taught it.
    findings : what there is to tell of how it was made or loaded.
    """

    def __init__(self, stored: RecognizerFile, findings: Sequence[Finding] = ()) -> None:
        self._stored, self.examples, self.findings = stored, stored.examples, list(findings)
        taught = [example.scheme for example in self.examples]
        self.schemes = tuple(dict.fromkeys([*map(str, stored.model.classes), *taught]))
        shares = stored.model.classifier.predict_proba(np.array(stored.outlines, float))
        self._known = {
            YardOutline._make(outline): self.schemes[k]
            for outline, k in zip(stored.outlines, shares.argmax(axis=1), strict=True)
        }
        survey = YardSurvey([example.devices for example in self.examples])
        self._regions = taught_regions(self.examples, survey, self._known)
        self._model = grafted(stored, self._regions)
        self._twins: dict[str, dict[str, str]] = defaultdict(dict)
        self._doubtful: dict[object, set[str]] = defaultdict(set)
        for i, answer in enumerate(self._by_rules(survey)):
            example = self.examples[i]
            self._twins[answer.structure][example.level] = example.scheme
            if _is_doubtful(answer.probability) and not example.level:
                self._doubtful[_kind(survey, i)].add(example.scheme)

    def __repr__(self) -> str:
        return f"<WiringRecognizer: {len(self.schemes)} schemes, {len(self.examples)} examples>"

    @classmethod
    def default(cls) -> Self:
        """The recogniser that comes with gridsift, trained on generated yards only."""
        with as_file(SHIPPED) as path:
            return cls.load(path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read and check a recogniser file. Loading runs no code."""
        stored = read_stored(Path(path), RecognizerFile, KIND, newest_format=FORMAT)
        if stored.feature_set == FEATURE_SET:
            return cls(stored)
        shipped = cls.default()._stored
        base = shipped if stored.recipe == shipped.recipe else _trained(stored.recipe)
        message = Text(
            "{path} is from a release with other features, so its examples ({n}) were "
            "learned again.",
            path=path,
            n=len(stored.examples),
        )
        upgraded = replace(base, examples=upgraded_examples(stored))
        return cls(upgraded, [Finding("relearned", message)])

    @classmethod
    def train(
        cls, schemes: Sequence[str] = tuple(SCHEMES), per_scheme: int = 2000, seed: int = 0
    ) -> Self:
        """Learn these built-in schemes afresh, from ``per_scheme`` generated yards of each."""
        return cls(_trained(Recipe(tuple(schemes), per_scheme, seed)))

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write the recogniser as JSON, for `load` and ``--recognizer``."""
        with new_file(Path(path), overwrite=overwrite) as file:
            file.write_bytes(self.to_json())

    def to_json(self) -> bytes:
        return msgspec.json.encode(self._stored)

    def rule_model(self, lang: Language = "en") -> Model:
        """The tree as a `Model`, with its features named for a reader."""
        columns = tuple(Column(feature.name.say(lang)) for feature in FEATURES.values())
        return replace(self._model, columns=columns)

    def recognize(
        self, grid: Grid, threshold: float = DEFAULT_THRESHOLD, lang: Language = "en"
    ) -> pd.DataFrame:
        """Name each voltage level's scheme.

        Returns
        -------
        DataFrame
            A row for each level: ``substation, level_id, nominal_kv, scheme, probability, rule``,
            the ``nearest`` scheme, the ``deviations`` from it, and ``structure``, a fingerprint of
            the wiring. A level that is unlike all that was learned, or below ``threshold``, is
            ``unknown``, and its ``rule`` gives the reason.
        """
        return self.tabulate(grid.levels, self.answer(grid.levels), threshold, lang)

    def answer(
        self, levels: Sequence[Level], survey: YardSurvey | None = None
    ) -> list[Recognition]:
        """Answer each level. A ``survey`` of their yards saves making it again."""
        survey = survey or YardSurvey([level.yard for level in levels])
        answers = self._by_rules(survey)
        for i, level in enumerate(levels):
            if taught := self._by_example(level, survey, i, answers[i].probability):
                scheme, probability, reason = taught
                own = [self._worded(deviation) for deviation in survey.deviations[i]]
                answers[i] = answers[i]._replace(
                    scheme=scheme,
                    probability=probability,
                    reason=reason,
                    nearest=scheme,
                    deviations=own,
                )
        return answers

    def _by_example(
        self, level: Level, survey: YardSurvey, i: int, probability: float
    ) -> tuple[str, float, Text] | None:
        """The scheme of an example that is its twin, or that is doubtful for the same reasons."""
        twins = self._twins.get(survey.fingerprints[i])
        if twins and (scheme := twins.get(level_mark(level)) or twins.get("")):
            return scheme, 1.0, _TAUGHT
        alike = self._doubtful.get(_kind(survey, i), ()) if _is_doubtful(probability) else ()
        return (min(alike), _WITH_DEVIATIONS, _OF_TAUGHT_KIND) if len(alike) == 1 else None

    def _by_rules(self, survey: YardSurvey) -> list[Recognition]:
        X, tree = deciding(survey.features), self._model.classifier
        assert isinstance(tree, Tree)
        shares, rules = tree.predict_proba(X), tree.rule_numbers(X).tolist()
        best, clearness = shares.argmax(axis=1).tolist(), shares.max(axis=1).tolist()
        taught = sum((region.holds(X) for region in self._regions), np.zeros(len(X)))
        answers = []
        for i, outline in enumerate(survey.outlines):
            scheme = nearest = str(self._model.classes[best[i]])
            deviations, reason = survey.deviations[i], survey.incomplete[i]
            if not (taught[i] or outline in self._known):
                nearest, differing = self._nearest(outline)
                odd = unlike(find_structure(survey.yards[i]), differing)
                deviations = [odd, *deviations] if odd.devices else deviations
                reason = reason or _why_unknown(nearest, outline, differing)
            fit = _WITH_DEVIATIONS - _PER_SHARE * survey.deviating[i] if deviations else 1
            scheme, probability = (UNKNOWN, 0.0) if reason else (scheme, clearness[i] * fit)
            worded = [self._worded(deviation) for deviation in deviations]
            structure = survey.fingerprints[i]
            answers.append(
                Recognition(scheme, probability, rules[i], reason, nearest, worded, structure)
            )
        return answers

    def _nearest(self, outline: Sequence[int]) -> tuple[str, list[str]]:
        """The scheme that agrees on the most fundamental features, and those that differ."""
        known = {
            tuple(region.low[:N_OUTLINE]): region.scheme for region in self._regions
        } | self._known
        closest = min(known, key=lambda other: np.abs(np.subtract(other, outline)).tolist())
        differing = [
            key for key, a, b in zip(YardOutline._fields, outline, closest, strict=True) if a != b
        ]
        return known[closest], differing

    def _worded(self, deviation: Deviation) -> tuple[Text, list[int]]:
        words = REASONS[deviation.reason]
        if deviation.outline:
            scheme, differing = self._nearest(
                np.minimum(deviation.outline, CAPS[:N_OUTLINE]).tolist()
            )
            words = Text(
                "{words} ({scheme})",
                words=words,
                scheme=scheme_name(UNKNOWN if differing else scheme),
            )
        return words, deviation.devices

    def tabulate(
        self,
        levels: Sequence[Level],
        answers: Sequence[Recognition],
        threshold: float,
        lang: Language,
    ) -> pd.DataFrame:
        """Lay answers out as `recognize` returns them."""
        if not 0 <= threshold <= 1:
            raise InputError(
                "The threshold is a probability from 0 to 1, not {threshold}.", threshold=threshold
            )
        rules = self.rule_model(lang).rules(lang)

        @cache
        def in_words(number: int, withheld: bool) -> str:
            rule = rules[number - 1]
            scheme = labelled(str(rule.label))
            words = Text("{id}. IF {when} THEN {scheme}", id=number, when=rule.when, scheme=scheme)
            if withheld:
                words = Text(
                    "Below the threshold of {limit:g}: {rule}", limit=threshold, rule=words
                )
            return words.say(lang)

        rows = []
        for level, answer in zip(levels, answers, strict=True):
            probability = round(answer.probability, 4)
            withheld = probability < threshold and not answer.reason
            rows.append(
                (
                    *(level.substation, level.id, level.nominal_kv or np.nan),
                    *(answer.named(threshold), probability),
                    answer.reason.say(lang) if answer.reason else in_words(answer.rule, withheld),
                    *(answer.nearest, _deviations(level, answer, lang), answer.structure),
                )
            )
        return pd.DataFrame(rows, columns=TABLE_COLUMNS)

    def learn(
        self,
        grid: Grid,
        labels: pd.DataFrame | Mapping[str, str],
        *,
        widen: bool = False,
        source: Text | str = _LABELS,
        n_jobs: int = 1,
    ) -> Self:
        """Return a new recogniser that has learned these labels too.

        A correction changes its level, the levels that are wired exactly like it, and ``unknown``
        levels of its kind. The new recogniser's ``findings`` name the rows that were skipped.

        Parameters
        ----------
        labels : a table with ``level_id`` and ``scheme``, or a mapping from one to the other.
            It learns the rows that differ from its own answer or are marked in a ``confirmed``
            column, and never ``unknown``. A scheme may be a name of your own. A row is skipped if
            its level is gone, or no longer has the row's ``structure``.
        widen : also rename the named levels of each correction's kind.
        source : what messages call the table.
        n_jobs : how many processes may analyse a large model; -1 for one on each core.
        """
        if isinstance(labels, Mapping):
            labels = pd.DataFrame(labels.items(), columns=["level_id", "scheme"])
        rows, findings = read_labels(labels, grid.levels, [*SCHEMES, *self.schemes], source)
        rows = [row for row in rows if row.scheme not in ("", UNKNOWN)]
        if rows and not any(row.level for row in rows):
            raise InputError(
                "{place}: the model has no voltage level '{id}'. Use the ids in schemes.csv, and "
                "give the model that it was made from.",
                place=rows[0].place,
                id=rows[0].id,
            )
        answers = dict(zip(grid.levels, self.answer(grid.levels, grid.survey(n_jobs)), strict=True))
        own = {level: (one.named(), one.structure) for level, one in answers.items()}
        corrections, skipped = select_corrections(rows, own)
        # An earlier correction that the table repeats must outlast one of a twin level.
        repeated = {
            row.level: row.scheme
            for row in rows
            if row.level and (answers[row.level].reason, own[row.level][0]) == (_TAUGHT, row.scheme)
        }
        if not (corrections or skipped or (widen and repeated)):
            raise InputError(
                "{source}: nothing to learn, as no row differs from the recogniser's answer. "
                "Correct the scheme column and save the file, or mark rows "
                "in a column 'confirmed'.",
                source=source,
            )
        examples, conflicts = merge_examples(self.examples, repeated | corrections, widen)
        count = Text.plural("Learned {n} level.", "Learned {n} levels.", len(corrections))
        findings = [Finding("learned", count), *findings, *skipped, *conflicts]
        return type(self)(replace(self._stored, examples=examples), findings)


def by_importance(level: Level, places: Sequence[int]) -> list[int]:
    """Some of a level's devices: first those by which an engineer knows a bay."""

    def rank(place: int) -> tuple[bool, bool, bool, str]:
        device = level.devices[place]
        kind = device.kind
        return kind != "busbar", kind not in FEEDERS, kind not in BREAKERS, device.name

    return sorted(places, key=rank)


def _deviations(level: Level, answer: Recognition, lang: Language) -> str:
    said = []
    for words, places in answer.deviations:
        names = (level.devices[place].name for place in by_importance(level, places))
        devices = listing(names, _MOST_NAMES, quoted=False)
        said.append(Text("{devices}: {words}", devices=devices, words=words).say(lang))
    return "; ".join(said)


def _trained(recipe: Recipe) -> RecognizerFile:
    from gridsift.grid.learning.training import train  # recognising needs no learner

    return train(recipe)


def _is_doubtful(probability: float) -> bool:
    return 0 < probability < DEFAULT_THRESHOLD


def _kind(survey: YardSurvey, i: int) -> object:
    """Yards that deviate too much to be named are of one kind if they deviate in the same ways."""
    return survey.outlines[i], frozenset(deviation.reason for deviation in survey.deviations[i])


def _why_unknown(nearest: str, outline: YardOutline, differing: list[str]) -> Text:
    if not differing:
        return Text("Several schemes were taught for this outline, and none with these details")
    if outline.no_breaker:
        return _NO_BREAKER
    values = (
        Text("{name} = {x:g}", name=FEATURES[key].name, x=getattr(outline, key))
        for key in differing
    )
    return Text(
        "Unlike all that was learned. The nearest is {scheme}, but no such yard had: {values}",
        scheme=labelled(nearest),
        values=listing(values, 3, quoted=False),
    )
