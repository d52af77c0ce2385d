"""Growing a C4.5 tree once, and pruning it at any confidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from statistics import NormalDist
from typing import Literal

import numpy as np

from gridsift.core.types import Floats
from gridsift.data.dataset import Dataset
from gridsift.learners.c45 import growing, pruning
from gridsift.learners.options import DEFAULT_CONFIDENCE
from gridsift.learners.records import Records
from gridsift.learners.tree_size import cap_leaves
from gridsift.model.counts import rows_behind
from gridsift.model.tree import MAX_DEPTH, Node, Split, Tree

SplitCriterion = Literal["gain_ratio", "gain"]
CONFIDENCES = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
"""Those that a comparison tries."""
_SMALL_TABLE = 1 << 16  # of logarithms: it costs next to nothing, however few the rows


@dataclass(frozen=True)
class GrownTree:
    """A full-grown tree with the rows that pruning it needs."""

    data: Dataset
    nodes: Records
    max_leaves: int | None

    def pruned(self, confidence: float | None = DEFAULT_CONFIDENCE) -> Tree:
        """A lower ``confidence`` prunes harder. None drops only the tests that mend no error."""
        data, n_rows = self.data, len(self.data.y)
        z = np.nan if confidence is None else NormalDist().inv_cdf(1 - confidence)
        counts = np.zeros((len(self.nodes) + 1, data.n_classes))
        for room in _doubling(n_rows + 2 * self.nodes["load"].max()):
            nodes, stack = self.nodes.copy(), np.empty(room, pruning.VISIT)
            root, tasks = stack[:n_rows], np.zeros(len(nodes) + 1, pruning.TASK)
            root["row"], root["y"], root["weight"] = np.arange(n_rows), data.y, data.weights
            tasks["end"][0] = tasks["top"][0] = n_rows
            if pruning.prune(
                _by_column(data), data.n_values, nodes, counts, float(confidence or 0), z,
                not np.isnan(data.X).any(), stack, tasks, _branches(data),
            ):  # fmt: skip
                break
        tree = _as_tree(data, nodes, counts)
        return tree if self.max_leaves is None else cap_leaves(tree, self.max_leaves)


def grow_c45(
    data: Dataset,
    *,
    criterion: SplitCriterion = "gain_ratio",
    min_rows: float = 2,
    min_gain: float = 0.0,
    max_depth: int | None = None,
    max_leaves: int | None = None,
) -> GrownTree:
    """Grow a tree whose cuts are values of the table, so that no change of units can move them."""
    cells, n_values, n_rows, weights = _by_column(data), data.n_values, len(data.y), data.weights
    numeric, tallied = n_values == 0, (n_values > 0) & (n_values <= (max_leaves or np.inf))
    n_tallies = (n_values + 1) * tallied
    columns = np.zeros(len(n_values), growing.COLUMN)
    columns["n_values"] = n_values
    columns["place"] = np.where(numeric, numeric.cumsum(), n_tallies.cumsum() - n_tallies)
    # As in J48: a column with values for 30% of the rows has a gain that would crowd out others.
    averaged = n_values < 0.3 * data.row_weights.sum()
    columns["averaged"] = averaged | ~averaged.any()
    rows = np.empty(n_rows, growing.ROW)
    rows["y"], rows["size"] = data.y, data.row_weights
    depth = min(max_depth or MAX_DEPTH, MAX_DEPTH)
    limits = growing.Limits(criterion == "gain_ratio", float(min_rows), float(min_gain), depth)

    # Rows that lack a value go to several children, so only a trial tells how much room is needed.
    for room in _doubling(2 * n_rows if np.isnan(cells).any() else n_rows):
        block, block_weights = np.empty((1 + numeric.sum(), room), np.uint32), np.empty(room)
        block[0, :n_rows], block_weights[:n_rows] = np.arange(n_rows), weights
        for line, j in enumerate(numeric.nonzero()[0], start=1):
            keys = np.fmin(cells[j], np.inf)  # NaN would slow the sort tenfold
            block[line, :n_rows] = keys.argsort()
        nodes = np.zeros(1 + room // 2 + n_tallies.sum(), growing.NODE)
        nodes["end"][0], nodes["next"][0] = n_rows, -1
        n_nodes = growing.grow(
            cells, columns, tallied.nonzero()[0].astype(np.uint32), rows, block, block_weights,
            limits, _n_log_n(weights), nodes, np.empty(data.n_classes, growing.CLASS),
            _branches(data), np.zeros((n_tallies.sum(), data.n_classes)),
            np.empty(n_rows, np.uint32),
        )  # fmt: skip
        if n_nodes:
            break
    nodes = nodes[:n_nodes].copy()
    for j in set(nodes["column"].tolist()) & set(numeric.nonzero()[0].tolist()):
        _snap(nodes, j, np.sort(cells[j]))
    return GrownTree(data, nodes, max_leaves)


def _doubling(first: int) -> Iterator[int]:
    return (int(first) << n for n in count())


def _by_column(data: Dataset) -> Floats:
    return np.require(data.X.T, requirements=["C", "W"])


def _branches(data: Dataset) -> Records:
    return np.empty(data.n_values.max(initial=2), growing.BRANCH)


def _n_log_n(weights: Floats) -> Floats:
    """For each whole number up to the weights' sum; or empty if a table would not pay."""
    if weights.sum() > len(weights) + _SMALL_TABLE:
        return np.empty(0)
    whole = np.arange(1, weights.sum() + 1)
    return np.append(0, whole * np.log2(whole))


def _snap(nodes: Records, j: int, values: Floats) -> None:
    """Move a column's cuts up to its largest value that is not above the middle of the gap."""
    own = nodes["column"] == j
    below, above = nodes["cut"][own], nodes["above"][own]
    middle = below + (0.5 + 1e-9) * (above - below)  # rounding must not hide a value at the middle
    ends = np.minimum(values.searchsorted(middle, "right"), values.searchsorted(above))
    nodes["cut"][own] = values[ends - 1]


def _as_tree(data: Dataset, nodes: Records, counts: Floats) -> Tree:
    column, cut, child = (nodes[field].tolist() for field in ("column", "cut", "child"))
    n_values, all_counts, rows = (
        data.n_values.tolist(),
        counts.tolist(),
        rows_behind(counts, data.class_weights),
    )

    def node_at(index: int) -> tuple[Node, range]:
        j = column[index]
        if j < 0:
            return Node(tuple(all_counts[index]), rows[index]), range(0)
        branches = tuple(range(n_values[j] or 2))
        split = Split((j,), (1.0,), () if n_values[j] else (cut[index],), branches)
        children = range(child[index], child[index] + len(branches))
        return Node(tuple(all_counts[index]), rows[index], split), children

    return Tree.unfold(0, node_at)
