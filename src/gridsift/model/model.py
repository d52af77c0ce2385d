"""A fitted model: what it needs of a table, its answers, and its file."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Language, Text, listing
from gridsift.core.types import Floats, Ints, Label
from gridsift.data.columns import Column, as_frame, as_text, encode, units_of
from gridsift.files.names import find_needed
from gridsift.files.output import new_file
from gridsift.model.conditions import OTHER, built_columns
from gridsift.model.decision import Classifier, Decisions, decide_rows
from gridsift.model.extraction import Extraction
from gridsift.model.formulas import Conjunction, Quotient, with_built
from gridsift.model.promise import Promise
from gridsift.model.rule_list import Readable, RuleList
from gridsift.model.rules import RuleBase
from gridsift.model.rules_file import is_rules_file, model_path, read_rules
from gridsift.model.stored import read_stored
from gridsift.model.unusual import (
    Range,
    Remark,
    refuse_percent,
    remarks,
    unchecked_rules,
    uncovered_rows,
)
from gridsift.model.written import NO_ANSWER, WrittenList

__all__ = ["Classifier", "Model", "load_model"]


class Model(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A classifier with all that it needs to answer new rows.

    Attributes
    ----------
    method : str
        What fitted it, such as ``"c45"``.
    target : str
        The column that it predicts.
    classes : tuple
        The labels, in the order of `predict_proba`'s columns.
    columns : tuple of Column
        The columns that a table must have. ``ranges`` has each numeric one's training range.
    built : tuple of formulas
        Columns computed from those, which the classifier sees after them.
    class_weights : tuple of float
        How much a row of each class mattered in training. It is unset if all mattered alike.
    verdict_weights : tuple of float
        What each class's summed `votes` are multiplied by, for one verdict on a group of rows.
    extraction : Extraction or None
        How pulses were extracted, for a model that was trained on recordings.
    promise : Promise
        Its score in the study that made it. Written rules and files of format 1 have none.
    grades : tuple of float
        The limits that cut a numeric target into the classes, if it was cut.
    """

    kind: Literal["gridsift model"] = "gridsift model"
    format: Literal[1, 2] = 1
    method: str
    target: str
    classes: tuple[Label, ...]
    columns: tuple[Column, ...]
    ranges: tuple[Range | None, ...]
    built: tuple[Quotient | Conjunction, ...] = ()
    classifier: Classifier
    class_weights: tuple[float, ...] | msgspec.UnsetType = msgspec.UNSET
    verdict_weights: tuple[float, ...] | msgspec.UnsetType = msgspec.UNSET
    extraction: Extraction | None = None
    promise: Promise | msgspec.UnsetType = msgspec.UNSET
    grades: tuple[float, ...] | msgspec.UnsetType = msgspec.UNSET

    def __post_init__(self) -> None:
        if not self.classes or len(set(map(as_text, self.classes))) < len(self.classes):
            raise ValueError(Text("its classes are absent or repeated"))
        if not len(set(self.column_names)) == len(self.columns) == len(self.ranges):
            raise ValueError(Text("its columns are repeated, or do not match their ranges"))
        for formula in self.built:
            formula.check(self.columns)
        columns = [*self.columns, *built_columns(self.columns, self.built)]
        self.classifier.check(columns, len(self.classes))
        for each in self.weights, self.weights_in_a_verdict:
            if len(each) != len(self.classes) or not ((each > 1e-100) & (each < 1e100)).all():
                raise ValueError(Text("its class weights do not fit its classes"))
        if self.promise and not self.promise.fits(self.columns):
            raise ValueError(Text("its promise does not fit its columns"))
        # A model takes the oldest format that holds it, so that most releases can open it.
        if (
            self.promise
            or self.grades
            or self.class_weights
            or self.verdict_weights
            or self.units
            or isinstance(self.classifier, RuleList)
        ):
            msgspec.structs.force_setattr(self, "format", 2)

    def __repr__(self) -> str:
        return f"<{self.method} model of '{self.target}' from {listing(self.column_names)}>"

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def units(self) -> dict[str, str]:
        """The unit of each column that had one in training."""
        return units_of(self.columns)

    @property
    def classes_(self) -> NDArray[Any]:
        return pd.Series(self.classes).to_numpy()

    @property
    def weights(self) -> Floats:
        """The class weights, which are 1 if they are unset."""
        return np.array(self.class_weights or [1.0] * len(self.classes))

    @property
    def weights_in_a_verdict(self) -> Floats:
        """The verdict weights, which are 1 if they are unset."""
        return np.array(self.verdict_weights or [1.0] * len(self.classes))

    @property
    def n_terms(self) -> int | None:
        """The names of columns and sums that its rules print, if it has rules."""
        if not isinstance(self.classifier, Readable):
            return None
        return self.classifier.count_terms(len(self.columns), self.built)

    @property
    def uncounted(self) -> bool:
        """Whether it is a rules file that has seen no data."""
        return isinstance(self.classifier, WrittenList) and not self.classifier.has_counts

    def line_of(self, j: int) -> int | None:
        """The line of its rules file on which column ``j`` is first tested."""
        if not isinstance(self.classifier, WrittenList):
            return None
        inputs = [(k,) for k in range(len(self.columns))] + [each.inputs for each in self.built]
        for rule, line in zip(self.classifier.rules, self.classifier.lines, strict=True):
            if any(j in inputs[k] for test in rule.tests for k in test.columns):
                return line
        return None

    def applied_to(self, table: Any) -> "Applied":
        """Code a table once, for a caller that needs several of the methods below on it."""
        cells = self._cells(table)
        refuse_percent(cells, self.columns, self.ranges)
        X = encode(cells, self.columns)
        for j, column in enumerate(self.columns):
            # To written rules, a value that they do not list is simply another, and not unknown.
            if isinstance(self.classifier, WrittenList) and OTHER in (column.values or ()):
                X[np.isnan(X[:, j]) & cells.iloc[:, j].notna().to_numpy(), j] = 0  # OTHER's code
        return Applied(self, cells, with_built(X, self.built))

    def predict(self, table: Any) -> NDArray[Any]:
        """Return each row's class. ``table`` is a frame or one row's dict, matched by name.

        It warns of unseen values, of numbers far from the training range, and of a list's rules
        that a missing value kept it from checking; `answer` says where. A row that written
        rules do not settle gets None.
        """
        applied = self.applied_to(table)
        for finding in applied.findings:
            warnings.warn(finding.message.en, stacklevel=2)
        classes = applied.decisions.classes
        return applied.labels(classes) if (classes == NO_ANSWER).any() else self.classes_[classes]

    def predict_proba(self, table: Any) -> Floats:
        """Return each class's true chance, rows x classes, in the order of ``classes``.

        Under class weights, the answer need not be the most probable class.
        """
        return self.decide(table).probabilities

    def decide(self, table: Any) -> Decisions:
        """Return each row's class, as its place in ``classes``, and all classes' true chances."""
        return self.applied_to(table).decisions

    def votes(self, table: Any) -> Floats:
        """Return the classes' shares under the class weights, rows x classes.

        The largest is the answer. For a verdict on several rows, add them up, and multiply the
        sums by `weights_in_a_verdict`.
        """
        return self.applied_to(table).votes

    def answer(
        self, table: Any, threshold: float = 0.0, lang: Language = "en"
    ) -> tuple[pd.DataFrame, list[Finding]]:
        """Answer each row as ``gridsift predict`` does.

        Returns
        -------
        answers : DataFrame
            ``prediction`` (empty below ``threshold``), ``probability`` (the chance that it is
            right), ``note``, and for a list or a tree ``rule`` (empty where a missing value blends
            several).
        findings : list of Finding
            Unseen nominal values, columns far from their training range, and unchecked rules.
        """
        if threshold and self.uncounted:
            raise InputError(
                "Rules have no probabilities until they are counted, so --threshold does not "
                "apply. Run gridsift evaluate, and use the model.json that it saves."
            )
        applied = self.applied_to(table)
        return applied.answers(threshold, lang), applied.findings

    def rules(self, lang: Language = "en") -> RuleBase:
        """Return the IF-THEN rules of a list or a tree. Printing them gives a line for each."""
        if not isinstance(self.classifier, Readable):
            raise InputError(
                "A {method} model is no tree or list, so it has no rules. Use --model rules.",
                method=self.method,
            )
        return RuleBase(self.classifier, self.columns, self.classes, self.built, lang, self.weights)

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write the model as JSON, for `load_model` and ``gridsift predict``."""
        with new_file(Path(path), overwrite=overwrite) as file:
            file.write_bytes(self.to_json())

    def _cells(self, table: Any) -> pd.DataFrame:
        if isinstance(table, dict | pd.Series) and all(np.ndim(v) == 0 for _, v in table.items()):
            table = [dict(table)]
        frame = as_frame(table).rename(columns=str)
        cells = frame[find_needed(list(frame.columns), self.column_names, "The table")]
        if repeated := list(cells.columns[cells.columns.duplicated()]):
            raise InputError(
                "The table has several columns named {names}.", names=listing(repeated)
            )
        return cells.set_axis(self.column_names, axis=1)


@dataclass(frozen=True)
class Applied:
    """A model on a table: its ``cells``, coded as ``X``. The rest is worked out once, on demand."""

    model: Model
    cells: pd.DataFrame
    X: Floats

    @cached_property
    def votes(self) -> Floats:
        return self.model.classifier.predict_proba(self.X)

    @cached_property
    def decisions(self) -> Decisions:
        classifier = self.model.classifier
        votes = None if isinstance(classifier, WrittenList) else self.votes
        return decide_rows(classifier, self.X, self.model.weights, votes)

    @property
    def findings(self) -> list[Finding]:
        return [remark.finding for remark in self._remarks if remark.finding]

    def labels(self, classes: Ints) -> NDArray[np.object_]:
        """The labels of classes, with None for `NO_ANSWER`."""
        return np.array([*self.model.classes, None], dtype=object)[classes]

    def answers(self, threshold: float = 0.0, lang: Language = "en") -> pd.DataFrame:
        best, probability = self.decisions.classes, self.decisions.sureness
        notes = np.full(len(best), "", dtype=object)
        for remark in self._remarks:
            _append(notes, remark.rows, remark.said(lang))
        withheld = (np.nan_to_num(probability) < threshold) & (best != NO_ANSWER)
        why = Text("probability below the threshold of {threshold:g}", threshold=threshold)
        _append(notes, withheld, why.say(lang))

        labels = self.labels(np.where(withheld, NO_ANSWER, best))
        answers = {"prediction": labels, "probability": probability, "note": notes}
        if isinstance(classifier := self.model.classifier, Readable):
            numbers = classifier.rule_numbers(self.X)
            answers["rule"] = pd.arrays.IntegerArray(numbers, numbers == 0)
        return pd.DataFrame(answers, index=self.cells.index)

    @cached_property
    def _remarks(self) -> list[Remark]:
        model, X = self.model, self.X
        found: list[Remark] = []
        for j, (column, seen) in enumerate(zip(model.columns, model.ranges, strict=True)):
            found += remarks(column, seen, self.cells.iloc[:, j], X[:, j])
        if isinstance(model.classifier, RuleList):
            found += unchecked_rules(model.classifier, model.classes, X, self.decisions.classes)
        if isinstance(model.classifier, WrittenList):
            found += uncovered_rows(model.classifier.uncovered(X))
        return found


def load_model(path: str | PathLike[str]) -> Model:
    """Read and check a ``model.json`` or a rules file. Loading runs no code.

    The names ``"three-ratio"`` and ``"duval-triangle-1"`` give the example rules files.
    """
    file = model_path(Path(path))
    if not is_rules_file(file):
        return read_stored(file, Model, "gridsift model", newest_format=2)
    written = read_rules(file)
    ranges = (None,) * len(written.columns)
    return Model(method="written", target="", ranges=ranges, **written._asdict())


def _append(notes: NDArray[np.object_], rows: NDArray[np.bool_], note: Any) -> None:
    earlier = notes[rows]
    earlier[earlier != ""] += "; "
    notes[rows] = earlier + np.array(note, dtype=object)
