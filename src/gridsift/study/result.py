"""Everything that a study found, as plain data. The report and ``study.json`` are views of it.

Classes are in the model's order wherever a list has one entry for each.
"""

from typing import Literal

import pandas as pd
from msgspec import Struct

from gridsift.core.findings import Finding
from gridsift.core.language import Text
from gridsift.core.types import Floats, Ints
from gridsift.study.agreement import Agreement
from gridsift.study.comparison import Compared
from gridsift.study.dependence.detection import Split
from gridsift.study.rule_evidence import RuleEvidence
from gridsift.study.scores import Score, ThresholdRow
from gridsift.study.settings import Settings
from gridsift.study.weights import Weighting


class ColumnSummary(Struct):
    """An input column. ``left_out`` names the kind of reason, and ``reason`` gives it in words."""

    name: str
    kind: Literal["numeric", "nominal", "date"]
    missing: int
    distinct: int
    statistics: dict[str, float | str]
    left_out: str | None = None
    reason: Text | None = None


class OtherScore(Struct):
    """The score of ``model`` under another ``split``; for groups, by the values of ``column``."""

    split: str
    column: str | None
    model: str
    accuracy: float
    balanced_accuracy: float
    interval: tuple[float, float]


class Validation(Struct):
    """How the scores were obtained.

    ``split`` says what was kept in one fold, and ``units`` how many such sets there are, copies of
    a row included. ``shuffled`` is what ``forest_all_columns`` scores without that care.
    """

    method: Literal["folds", "holdout"]
    split: Split
    clock: str | None
    folds: int
    repeats: int
    tested_rows: int
    units: int | None
    shuffled: float | None
    other: OtherScore | None


class ImportanceRow(Struct):
    """The out-of-bag accuracy that a tree loses when these columns are permuted."""

    columns: list[str]
    mean: float
    interval: tuple[float, float]


class Distribution(Struct):
    """A column within each class.

    A numeric one has the 5, 25, 50, 75 and 95% ``quantiles`` (None for a class with no values).
    A nominal one has the ``counts`` of its commonest ``values``.
    """

    quantiles: list[list[float] | None] | None = None
    values: list[str] | None = None
    counts: list[list[int]] | None = None


class Candidate(Struct):
    """One of the leading columns. ``ranks`` counts from 1, and lacks a method that never saw it.

    ``stability`` is the share of folds that chose it, and ``group_stability`` the share that chose
    it or a column that can stand in for it.
    """

    name: str
    selected: bool
    ranks: dict[str, int]
    stability: float
    group_stability: float
    interchangeable: list[str]
    importance: ImportanceRow
    impurity: float
    distribution: Distribution


class PenaltyPath(Struct):
    """The size of each entering column's standardized weights as the L1 penalty falls."""

    penalties: list[float]
    magnitudes: dict[str, list[float]]


class SizeRow(Struct):
    """A small forest's score on test rows, with each fold's best columns of this number."""

    size: int
    accuracy: float
    balanced_accuracy: float


class FoldScore(Struct):
    """The saved kind of model in one fold, the columns chosen there, and each model's accuracy."""

    fold: int
    rows: int
    accuracy: float
    balanced_accuracy: float
    columns: list[str]
    models: dict[str, float]


class Predictions(Struct):
    """Each tested row's answer, from the fold that did not train on it. Classes are numbers."""

    row: pd.Index
    fold: Ints
    actual: Ints
    prediction: Ints
    probability: Floats


class PruningRow(Struct):
    """C4.5's accuracy on test rows, and its mean number of leaves."""

    confidence: float
    accuracy: float
    leaves: float


class LengthRow(Struct):
    """The rule list under ``--max-conditions``: its accuracy on test rows, and its mean length."""

    max_conditions: int
    accuracy: float
    interval: tuple[float, float]
    rules: float
    terms: float


class ComponentRow(Struct):
    """The network on the first principal components of all usable columns."""

    components: int
    accuracy: float
    epochs: float


class Mistake(Struct):
    """A test row that the model got wrong. ``row`` is its line in the file, or its index label."""

    row: int | str
    actual: str
    predicted: str
    probability: float
    values: dict[str, float | str | None]


class PcaView(Struct):
    """The PCA of all usable columns, scaled.

    ``variances`` and ``shares`` cover the leading components, of which ``kept`` were asked for or
    hold 95% of the variance. ``loadings`` has the first few components' weights for the columns
    that matter most to them, and ``makeup`` says the same in words. ``points`` are a sample of rows
    on the first two components, with their class numbers in ``point_classes``.
    """

    variances: list[float]
    shares: list[float]
    kept: int
    loadings: dict[str, list[float]]
    makeup: list[Text]
    points: list[tuple[float, float]]
    point_classes: list[int]


class Correlations(Struct):
    """Rank correlations among the leading numeric columns."""

    columns: list[str]
    matrix: list[list[float]]


class Result(Struct, kw_only=True):
    """A study's numbers.

    ``model`` is the ``--model`` value, and ``method`` what it came to: a learner, or ``majority``
    for the guess. ``confusion`` (actual x predicted), ``thresholds`` and ``mistakes`` describe the
    saved model, from test rows. ``stability`` covers every column that any fold chose.
    ``predictions`` grow with the table, so they have a file of their own.
    """

    format: int = 1
    rows: int
    target: str
    group: str | None
    classes: dict[str, int]
    columns: list[ColumnSummary]
    findings: list[Finding]
    rankings: dict[str, list[str]]
    selected: list[str]
    stability: dict[str, float]
    model: str
    method: str
    scores: dict[str, Score]
    validation: Validation
    candidates: list[Candidate]
    group_importances: list[ImportanceRow]
    l1_path: PenaltyPath | None
    sizes: list[SizeRow]
    selector_sizes: dict[str, list[SizeRow]]
    folds: list[FoldScore]
    agreement: Agreement
    compared: list[Compared]
    weighting: Weighting | None
    predictions: Predictions
    confusion: list[list[int]]
    thresholds: list[ThresholdRow]
    mistakes: list[Mistake]
    pruning: list[PruningRow]
    lengths: list[LengthRow]
    pca: PcaView | None
    components: list[ComponentRow]
    loss_curve: list[float]
    correlations: Correlations
    rule_evidence: list[RuleEvidence] = []
    settings: Settings


class Provenance(Struct):
    """What it takes to repeat a study. A table in memory has no ``source``."""

    version: str
    command: str
    source: str | None
    sha256: str
