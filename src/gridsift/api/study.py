"""A study as users call it: from a table to its result, its model, its report and its files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import pandas as pd

from gridsift import __version__
from gridsift.api.sources import Origin, from_frame, from_path
from gridsift.common.errors import InputError
from gridsift.common.messages import Finding, Language, Text
from gridsift.common.parallel import Progress
from gridsift.files.output import new_folder
from gridsift.model.model import Model
from gridsift.model.rules import RuleBase
from gridsift.model.scaling import Method
from gridsift.model.tree import Tree
from gridsift.study.result import Provenance, Result
from gridsift.study.run import conduct
from gridsift.study.settings import ModelName, Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Study:
    """What a study found. In a notebook it shows its report.

    Attributes
    ----------
    model : Model
        The classifier, fitted on all rows.
    result : Result
        Every number of the report.
    """

    result: Result
    model: Model
    provenance: Provenance
    lang: Language = "en"
    inputs: tuple[Path, ...] = ()

    @property
    def selected(self) -> list[str]:
        """The columns that matter, the most important first."""
        return self.result.selected

    @property
    def rankings(self) -> dict[str, list[str]]:
        """The columns, best first, by ``l1``, ``sequential`` and ``forest``."""
        return self.result.rankings

    @property
    def findings(self) -> list[Finding]:
        return self.result.findings

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each model, with its scores on test rows."""
        scores = msgspec.to_builtins(self.result.scores)
        return pd.DataFrame.from_dict(scores, orient="index").rename_axis("model")

    def to_dict(self) -> dict[str, Any]:
        """Return what ``study.json`` holds."""
        rules = None if self._rules is None else self._rules.to_frame().to_dict("records")
        return (
            _plain(self.result, self.lang) | _plain(self.provenance, self.lang) | {"rules": rules}
        )

    def summary(self) -> str:
        """Return the few lines that the command prints."""
        from gridsift.report.study.summary import summarize

        return summarize(self.result, self.model, self.lang)

    def figures(self) -> dict[str, Figure]:
        """Return the report's charts as matplotlib figures, by name."""
        from gridsift.report.study.charts import study_figures

        return study_figures(self.result, self.model, self.lang)

    def save(self, out: str | PathLike[str] | None = None, *, overwrite: bool = False) -> Path:
        """Write the report, its figures, ``study.json``, ``model.json`` and a tree's rules.

        The folder appears whole or not at all, and is returned. By default it takes a fresh name;
        one that is not empty is refused without ``overwrite``.
        """
        path = None if out is None else Path(out)
        with new_folder(path, "gridsift-study", overwrite=overwrite, inputs=self.inputs) as folder:
            self.write(folder.staging)
        return folder.path

    def write(self, folder: Path) -> None:
        """Write the files of `save` straight into a folder that is the caller's to guard."""
        html, figures = self._render()
        texts = {"report.html": html} | {
            f"figures/{name}.svg": svg for name, svg in figures.items()
        }
        (folder / "figures").mkdir(parents=True)
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
        (folder / "study.json").write_bytes(
            msgspec.json.format(msgspec.json.encode(self.to_dict()))
        )
        (folder / "model.json").write_bytes(self.model.to_json())
        if self._rules is not None:
            (folder / "rules.txt").write_text(f"{self._rules}\n", encoding="utf-8")

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        from gridsift.report.html import in_notebook

        return in_notebook(self._render()[0])

    @cached_property
    def _rules(self) -> RuleBase | None:
        return self.model.rules(self.lang) if isinstance(self.model.classifier, Tree) else None

    def _render(self) -> tuple[str, dict[str, str]]:
        from gridsift.report.study.page import render_study

        return render_study(self.result, self.model, self.provenance, self.lang)


def run_study(
    table: Any,
    target: str | None = None,
    *,
    group: str | None = None,
    ignore: Sequence[str] = (),
    use: Sequence[str] = (),
    pin: Sequence[str] = (),
    nominal: Sequence[str] = (),
    model: ModelName = "tree",
    max_columns: int | None = None,
    max_rules: int | None = None,
    balance: bool = False,
    scale: Method = "standard",
    pca: int | float | None = None,
    confidence: float = 0.25,
    folds: int = 5,
    holdout: float | None = None,
    trees: int = 500,
    seed: int = 0,
    recording: dict[str, Any] | None = None,
    lang: Language = "en",
    n_jobs: int | None = -1,
    progress: Progress | None = None,
) -> Study:
    """Find the columns that matter, fit a readable classifier on them, and score it honestly.

    Parameters
    ----------
    table : DataFrame or path
        A pandas or polars frame, a table's file, or a folder of recordings with one sub-folder
        for each class.
    target : str
        The column of classes; by default the last.
    group : str
        The column that names each row's unit or recording, whose rows then share a fold. By
        default such a column is looked for.
    ignore, use, pin, nominal : lists of column names
        Columns to leave out; to keep although screening would drop them; to force into the
        selection; and to treat as categories although they hold numbers.
    model : {"tree", "c45", "multivariate", "discretized", "logistic", "forest", "network"}
        The model to keep. ``"tree"`` is the best of the three trees. All are scored.
    max_columns, max_rules : int
        Caps on the selection, and on a tree's leaves.
    balance : bool
        Whether to weigh all classes alike.
    scale : {"standard", "minmax", "robust", "uniform", "normal"}
        The scaling for PCA and for the logistic, network and discretized models.
    pca : int or float
        A count of principal components, or the share of variance that they must hold.
    confidence : float
        C4.5's pruning confidence; lower prunes harder.
    folds, holdout : int, float
        The number of folds; or else the share of rows to hold out once.
    trees : int
        The size of the forests.
    seed : int
        The same seed gives the same result, for any ``n_jobs`` and any order of the columns.
    recording : dict
        For a folder, the options of `read_recording` and `extract_pulses`: ``{"rate": 1e6}``.
    lang : {"en", "zh"}
        The language of the report and the summary.
    n_jobs : int
        The cores to use; -1 for all. ``joblib.parallel_config`` can send the work elsewhere.
    progress : callable
        Called with the number of trials done and their total.
    """
    arguments = locals()
    settings = Settings.checked(**{name: arguments[name] for name in Settings.__struct_fields__})
    if lang not in ("en", "zh"):
        raise InputError(f"lang must be 'en' or 'zh', not {lang!r}.")
    if isinstance(table, str | PathLike):
        origin = from_path(Path(table), settings, recording=recording, n_jobs=n_jobs)
    else:
        origin = from_frame(table, settings)
    defaults = msgspec.structs.asdict(Settings())
    options = msgspec.structs.asdict(settings).items()
    words = [f"{name}={value!r}" for name, value in options if value != defaults[name]]
    words += [f"recording={recording!r}"] if recording else []
    command = f"gridsift.run_study({', '.join(['table', *words])})"
    return study_origin(origin, settings, command, lang, n_jobs, progress)


def study_origin(
    origin: Origin,
    settings: Settings,
    command: str,
    lang: Language,
    n_jobs: int | None,
    progress: Progress | None,
) -> Study:
    """Study a table that has been read. ``command`` is what would repeat the study."""
    settings = msgspec.structs.replace(settings, target=settings.target or origin.target)
    result, model = conduct(origin.source, settings, n_jobs, progress)
    model = msgspec.structs.replace(model, extraction=origin.extraction)
    source = origin.path.name if origin.path else None
    provenance = Provenance(__version__, command, source, origin.sha256)
    return Study(result, model, provenance, lang, (origin.path,) if origin.path else ())


def _plain(value: Any, lang: Language) -> Any:
    """Turn structs into dicts, and say each text in one language."""
    if isinstance(value, Text):
        return value.say(lang)
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {key: _plain(item, lang) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, lang) for item in value]
    return value
