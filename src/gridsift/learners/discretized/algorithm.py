"""PCA, class-probability intervals and C4.5 in a row, as one tree over the table's own columns."""

from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd

from gridsift.core.types import Floats, Ints
from gridsift.data.columns import Column
from gridsift.data.dataset import Dataset
from gridsift.data.pca import fit_pca
from gridsift.data.scaling import fit_scaler, linear_method
from gridsift.data.scaling_methods import ScalingMethod
from gridsift.learners.c45.algorithm import grow_c45
from gridsift.learners.discretized.intervals import fit_intervals, slots_of
from gridsift.learners.options import DEFAULT_CONFIDENCE
from gridsift.learners.sums import reading_unit
from gridsift.model.tree import Split, Tree

DEFAULT_SHARE = 0.99  # high, since small components may carry the classes
_MOST_INCOMPLETE = 0.05  # of the rows: one missing value leaves every component unknown
_NO_LOADING = 1e-9  # only rounding


class _Input(NamedTuple):
    """A column that C4.5 sees: a class's probability in each interval of a sum."""

    weights: Floats
    cuts: Floats
    levels: Floats


def fit_discretized(
    data: Dataset,
    *,
    scale: ScalingMethod = "standard",
    pca: int | float | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    max_leaves: int | None = None,
) -> Tree:
    """Fit a tree whose tests are intervals on weighted sums of columns, in their own units.

    Parameters
    ----------
    scale : the scaling before PCA. The quantile scalings are not linear, so ``robust`` stands in.
    pca : a count of components, or the share of variance to keep; by default 99%.
    confidence, max_leaves : as in C4.5.

    Notes
    -----
    Nominal columns go straight to C4.5. Columns with many missing values are cut one by one, so
    that at least 95% of the rows have all that the components need.
    """
    sums = _sums(data, scale, DEFAULT_SHARE if pca is None else pca)
    scores = np.zeros((len(sums), len(data.y)))
    for weights, cells in zip(sums.T, data.X.T, strict=True):  # in a Split's own order
        scores[weights != 0] += weights[weights != 0, None] * cells
    fitted = fit_intervals(replace(data, X=scores.T, columns=[Column("")] * len(sums)))

    nominal = np.flatnonzero(data.n_values)
    cut = [
        (j, each.cuts) for j, each in enumerate(fitted) if each.cuts is not None and len(each.cuts)
    ]
    slots = [slots_of(scores[j], cuts) for j, cuts in cut]
    rows, row_weights = _merged([*slots, *(slots_of(data.X[:, j], None) for j in nominal)], data)
    inputs, lines = [], list(data.X.T[nominal].take(rows, axis=1))
    classes = np.flatnonzero(np.bincount(data.y))
    for (j, cuts), own in zip(cut, slots, strict=True):
        for k in classes[:1] if len(classes) == 2 else classes:
            inputs.append(_Input(sums[j], cuts, fitted[j].shares[:-1, k].round(12)))
            lines.append(np.append(inputs[-1].levels, np.nan)[own[rows]])
    columns = [column for column in data.columns if column.nominal] + [Column("")] * len(inputs)
    X, units = np.reshape(lines, (-1, len(rows))).T, np.arange(len(rows))
    coded = Dataset(X, data.y[rows], columns, row_weights, data.class_weights, units)
    tree = grow_c45(coded, max_leaves=max_leaves).pruned(confidence)
    return Tree(
        [
            msgspec.structs.replace(
                node, split=node.split and _restated(node.split, nominal, inputs)
            )
            for node in tree.nodes
        ]
    )


def _sums(data: Dataset, scale: ScalingMethod, size: int | float) -> Floats:
    """The weights of each component, and of each column that stands alone: sums x columns."""
    lacking = np.isnan(data.X)
    numeric = np.flatnonzero(data.n_values == 0)
    numeric = numeric[np.argsort(lacking.sum(axis=0)[numeric], kind="stable")]
    incomplete = np.logical_or.accumulate(lacking[:, numeric], axis=1).mean(axis=0)
    joined = np.sort(numeric[incomplete <= _MOST_INCOMPLETE])
    alone = np.setdiff1d(numeric, joined)[:, None] == np.arange(len(data.columns))
    if not len(joined):
        return alone.astype(np.float64)

    part, method = data.select(joined), linear_method(scale, data.X[:, joined], data.row_weights)
    scaler = fit_scaler(part.X, part.columns, method, data.row_weights)
    found = fit_pca(scaler.apply(part.X), size, data.row_weights, resistant=method == "robust")
    loadings = found.loadings[found.variances[: found.n_components] > 0]
    sums = np.zeros((len(loadings), len(data.columns)))
    sums[:, joined] = np.where(np.abs(loadings) > _NO_LOADING, loadings, 0) / scaler.scale
    for weights in sums:
        weights /= reading_unit(weights[weights != 0])
    return np.vstack([sums, alone])


def _merged(slots: list[Ints], data: Dataset) -> tuple[Ints, Floats]:
    """One row for all that share their class and every slot, and their weight together."""
    kinds = data.y
    for line in slots:
        kinds = pd.factorize(kinds * (line.max() + 2) + line + 1)[0]
    weights = np.bincount(kinds, data.row_weights).astype(np.float64)
    rows = np.zeros(len(weights), np.intp)
    rows[kinds] = np.arange(len(kinds))
    return rows[weights > 0], weights[weights > 0]


def _restated(split: Split, nominal: Ints, inputs: list[_Input]) -> Split:
    """C4.5's test in the table's columns. Neighboring intervals on one side are joined."""
    (j,) = split.columns
    if not split.cuts:
        return msgspec.structs.replace(split, columns=(int(nominal[j]),))
    weights, cuts, levels = inputs[j - len(nominal)]
    sides = (levels > split.cuts[0]).astype(np.intp)
    turns, used = np.flatnonzero(np.diff(sides)), np.flatnonzero(weights)
    parts = used, weights[used], cuts[turns], sides[np.r_[0, turns + 1]]
    return Split(*(tuple(part.tolist()) for part in parts))
