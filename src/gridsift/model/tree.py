"""The fitted form of every readable tree, and how rows travel through it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Self, TypeVar

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from gridsift.core.language import Text
from gridsift.core.types import Floats, Ints
from gridsift.data.columns import Column
from gridsift.model.conditions import Condition, Sum, count_terms, merge_into
from gridsift.model.counts import check_counts, shares_of
from gridsift.model.formulas import Formula
from gridsift.model.implication import independent, without_implied
from gridsift.model.split import Split

__all__ = ["MAX_DEPTH", "Node", "Split", "Tree"]

State = TypeVar("State")

MAX_DEPTH = 200


class Node(Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    """The training weight of each class here, the rows that it came from, and what follows."""

    counts: tuple[float, ...]
    rows: float
    split: Split | None = None
    children: tuple[int, ...] = ()


class Tree(Struct, frozen=True, tag="tree", forbid_unknown_fields=True):
    """Nodes in depth-first order, the root first. Its leaves, in that order, are its rules."""

    nodes: Sequence[Node]

    @classmethod
    def unfold(cls, root: State, node_at: Callable[[State], tuple[Node, Sequence[State]]]) -> Self:
        """Number the nodes of any tree. ``node_at`` gives a node, and its children's states."""
        found: list[tuple[Node, list[int]]] = []
        pending: list[tuple[State, list[int]]] = [(root, [])]
        while pending:
            state, siblings = pending.pop()
            siblings.append(len(found))
            node, below = node_at(state)
            children: list[int] = []
            found.append((node, children))
            for child in reversed(below):
                pending.append((child, children))
        return cls([Node(n.counts, n.rows, n.split, tuple(children)) for n, children in found])

    @property
    def depth(self) -> int:
        depths = [0] * len(self.nodes)
        for index, node in enumerate(self.nodes):
            for child in node.children:
                depths[child] = depths[index] + 1
        return max(depths)

    @property
    def leaves(self) -> list[int]:
        return [index for index, node in enumerate(self.nodes) if not node.children]

    @property
    def rules(self) -> list[Node]:
        return [node for node in self.nodes if not node.children]

    @property
    def n_rules(self) -> int:
        return len(self.rules)

    def count_terms(self, n_measured: int = 0, built: Sequence[Formula] = ()) -> int:
        """The names that its rules print. The ``built`` columns follow ``n_measured`` others."""
        return count_terms(self.conditions(n_measured, built), n_measured, built)

    def conditions(
        self, n_measured: int = 0, built: Sequence[Formula] = ()
    ) -> list[tuple[Condition, ...]]:
        """What must hold on the way to each leaf, said as briefly as it can be."""
        paths: dict[int, dict[Sum, Condition]] = {0: {}}
        sums = set()
        for index, node in enumerate(self.nodes):
            if node.split:
                path = paths.pop(index)
                for branch, child in enumerate(node.children):
                    parts = Condition.of_branch(node.split, branch).parts(n_measured, built)
                    paths[child] = merge_into(path.copy(), parts)
                    sums.update([part.subject for part in parts if part.intervals])
        rules = [tuple(paths[leaf].values()) for leaf in self.leaves]
        return rules if independent(sums) else [without_implied(rule) for rule in rules]

    def reweighted(self, factors: Floats) -> Self:
        """The same tree with each class's counts multiplied by its factor."""
        nodes = [replace(n, counts=tuple((factors * n.counts).tolist())) for n in self.nodes]
        return replace(self, nodes=nodes)

    def rule_shares(self) -> Floats:
        """Each rule's class probabilities, rules x classes."""
        return self.class_shares()[self.leaves]

    def rule_classes(self) -> Ints:
        return self.rule_shares().argmax(axis=1)

    def class_shares(self, smooth: bool = True) -> Floats:
        """Each node's class probabilities. A node that no row reached has its parent's."""
        counts = np.array([node.counts for node in self.nodes])
        rows = np.array([[node.rows] for node in self.nodes])
        for index, node in enumerate(self.nodes):
            for child in node.children:
                if not any(self.nodes[child].counts):
                    counts[child], rows[child] = counts[index], min(rows[index, 0], 1.0)
        return shares_of(counts, rows, smooth)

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
            weights = [sum(self.nodes[child].counts) for child in node.children] if divide else ()
            for place, child in enumerate(node.children):
                going, child_parts = branch == place, parts
                if divide and weights[place]:
                    going |= lacking
                    child_parts = np.where(lacking, parts * (weights[place] / sum(weights)), parts)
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

    def check(self, columns: Sequence[Column], n_classes: int) -> None:
        """Raise ValueError unless this is a tree over these columns and classes."""
        links = [(index, child) for index, node in enumerate(self.nodes) for child in node.children]
        if sorted(child for _, child in links) != list(range(1, len(self.nodes))) or any(
            child <= index for index, child in links
        ):
            raise ValueError(Text("its nodes do not form a tree"))
        if not self.nodes or not any(self.nodes[0].counts) or self.depth > MAX_DEPTH:
            raise ValueError(Text("its tree is empty, or more than {n} tests deep", n=MAX_DEPTH))
        for node in self.nodes:
            check_counts(node.counts, node.rows, n_classes)
            if node.split:
                node.split.check(columns, len(node.children))
                if not any(any(self.nodes[child].counts) for child in node.children):
                    raise ValueError(Text("a test has no rows below it"))
            elif node.children:
                raise ValueError(Text("a node has children but no test"))
