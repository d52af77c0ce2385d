"""The fitted form of every readable tree, and how rows travel through it."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from gridsift.model.columns import Floats, Ints

SMOOTHING_ROWS = 2.0
"""Imagined rows, spread evenly over the classes, that keep a small leaf from being certain."""


class Split(Struct, frozen=True, forbid_unknown_fields=True):
    """A test that sends a row to one of a node's children.

    With ``cuts``, the weighted sum of numeric ``columns`` falls into one of the intervals between
    them, each closed on the right. Without, the one column is nominal. ``branches`` gives the
    child's place among the node's children for each interval or nominal value.
    """

    columns: tuple[int, ...]
    weights: tuple[float, ...]
    cuts: tuple[float, ...]
    branches: tuple[int, ...]

    def value(self, X: Floats, rows: Ints) -> Floats:
        """The sum is taken from left to right, as a reader or an export takes it."""
        total = self.weights[0] * X[:, self.columns[0]][rows]
        for column, weight in zip(self.columns[1:], self.weights[1:], strict=True):
            total += weight * X[:, column][rows]
        return total

    def branch(self, X: Floats, rows: Ints) -> Ints:
        """Each row's branch, or -1 if it lacks a tested value."""
        value = self.value(X, rows)
        slots = np.searchsorted(self.cuts, value) if self.cuts else value
        slots = np.where(np.isnan(value), -1, slots).astype(np.intp)
        return np.array([*self.branches, -1])[slots]


class Node(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The training weight of each class here, the rows that it came from, and what follows."""

    counts: tuple[float, ...]
    rows: float
    split: Split | None = None
    children: tuple[int, ...] = ()


class Tree(Struct, frozen=True, tag="tree", forbid_unknown_fields=True):
    """Nodes in depth-first order, the root first. Its leaves, in that order, are its rules."""

    nodes: Sequence[Node]

    @property
    def leaves(self) -> list[int]:
        return [index for index, node in enumerate(self.nodes) if not node.children]

    def class_shares(self, smooth: bool = True) -> Floats:
        """Each node's class probabilities. A node that no row reached has its parent's."""
        counts = np.array([node.counts for node in self.nodes])
        rows = np.array([[node.rows] for node in self.nodes])
        for index, node in enumerate(self.nodes):
            for child in node.children:
                if not any(self.nodes[child].counts):
                    counts[child], rows[child] = counts[index], min(rows[index, 0], 1.0)
        shares: Floats = counts / counts.sum(axis=1, keepdims=True)
        if not smooth:
            return shares
        return (shares * rows + SMOOTHING_ROWS / counts.shape[1]) / (rows + SMOOTHING_ROWS)

    def walk(self, X: Floats) -> Iterator[tuple[int, Ints, Floats]]:
        """Yield each node that is reached, with the rows that reach it and the share of each.

        A row that lacks a tested value goes down every branch, in the training rows' proportions.
        """
        pending = [(0, np.arange(len(X)), np.ones(len(X)))]
        while pending:
            index, rows, parts = pending.pop()
            yield index, rows, parts
            node = self.nodes[index]
            if node.split is None:
                continue
            branch = node.split.branch(X, rows)
            lacking = branch < 0
            divide = lacking.any()
            for place, child in enumerate(node.children):
                going, child_parts = branch == place, parts
                if divide and (weight := sum(self.nodes[child].counts)):
                    going |= lacking
                    child_parts = np.where(lacking, parts * (weight / sum(node.counts)), parts)
                if going.any():
                    pending.append((child, rows[going], child_parts[going]))

    def predict_proba(self, X: Floats, smooth: bool = True) -> Floats:
        shares = self.class_shares(smooth)
        probabilities = np.zeros((len(X), shares.shape[1]))
        for index, rows, parts in self.walk(X):
            if not self.nodes[index].children:
                probabilities[rows] += parts[:, None] * shares[index]
        return probabilities

    def rule_numbers(self, X: Floats) -> Ints:
        """Each row's rule, counted from 1; or 0 if a missing value divides it among several."""
        number_of = {leaf: number for number, leaf in enumerate(self.leaves, start=1)}
        numbers = np.zeros(len(X), dtype=np.intp)
        for index, rows, parts in self.walk(X):
            if index in number_of:
                numbers[rows[parts == 1]] = number_of[index]
        return numbers
