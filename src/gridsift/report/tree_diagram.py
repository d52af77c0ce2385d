"""A model's tree as the data that ``templates/tree.js`` draws."""

import heapq
from collections.abc import Sequence
from typing import Any

from gridsift.core.language import Language
from gridsift.data.columns import as_text
from gridsift.model.conditions import Condition, Wording, sums_in
from gridsift.model.counts import rows_per_weight
from gridsift.model.model import Model
from gridsift.model.tree import Tree
from gridsift.report.colors import class_color
from gridsift.report.words import ReaderWording

MAX_NODES = 6000
"""A larger tree loses its smallest branches, so that the page stays small."""

_OPEN_ENDS, _OPEN_DEPTH = 10, 4


def tree_diagram(
    model: Model,
    lang: Language,
    class_names: Sequence[str] | None = None,
    wording: Wording | None = None,
) -> dict[str, Any]:
    """Describe a tree for the ``tree`` macro of ``parts.html``.

    Returns
    -------
    dict
        ``nodes`` maps a node's index in the tree to ``when`` (the condition that leads to it),
        ``rows``, ``counts`` (pairs of class and weight), and ``rule`` for a leaf, or else ``rules``
        (their number) and ``children``. A node whose children did not fit has none.
        ``open`` lists the nodes that start unfolded, and ``sums`` defines the names of sums.
        ``rowsPerWeight`` turns each class's weight back into rows.
    """
    tree = model.classifier
    assert isinstance(tree, Tree)
    if wording is None:
        sums = sums_in(tree.conditions(len(model.columns), model.built))
        wording = ReaderWording(model, lang, sums)
    rule_of = {leaf: number for number, leaf in enumerate(tree.leaves, start=1)}
    rules_below = [1] * len(tree.nodes)
    for index, node in reversed(list(enumerate(tree.nodes))):
        rules_below[index] = sum(rules_below[child] for child in node.children) or 1

    def described(index: int, when: str) -> dict[str, Any]:
        node = tree.nodes[index]
        return {
            "when": when,
            "rows": _short(node.rows),
            "counts": [[k, _short(weight)] for k, weight in enumerate(node.counts) if weight],
            **({"rules": rules_below[index]} if node.children else {"rule": rule_of[index]}),
        }

    nodes = {0: described(0, "")}
    for index in largest_tests(tree, MAX_NODES, len(tree.nodes)):
        node = tree.nodes[index]
        assert node.split
        nodes[index]["children"] = node.children
        for branch, child in enumerate(node.children):
            when = wording.condition(Condition.of_branch(node.split, branch))
            nodes[child] = described(child, when)
    return {
        "nodes": nodes,
        "open": largest_tests(tree, 2 * _OPEN_ENDS - 1, _OPEN_DEPTH),
        "classes": list(class_names or map(as_text, model.classes)),
        "colors": [class_color(k) for k in range(len(model.classes))],
        "sums": wording.definitions(),
        "rowsPerWeight": rows_per_weight(model.weights).tolist(),
        "cut": len(nodes) < len(tree.nodes),
    }


def largest_tests(tree: Tree, most_nodes: int, depth: int) -> list[int]:
    """The tests to unfold, those with most rows first, so that no more nodes than this show."""
    tests: list[int] = []
    shown, waiting = 1, [(0.0, 0, 0)]
    while waiting:
        _, index, level = heapq.heappop(waiting)
        children = tree.nodes[index].children
        if children and level < depth and shown + len(children) <= most_nodes:
            tests.append(index)
            shown += len(children)
            for child in children:
                heapq.heappush(waiting, (-tree.nodes[child].rows, child, level + 1))
    return tests


def _short(weight: float) -> float:
    return int(weight) if float(weight).is_integer() else weight
