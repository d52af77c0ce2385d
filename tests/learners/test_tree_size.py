from itertools import product

import numpy as np
import pandas as pd
import pytest

from gridsift.learners.c45.algorithm import grow_c45
from gridsift.learners.tree_size import cap_leaves, merge_leaves
from gridsift.model.rules import RuleBase
from tests.tables import as_dataset, mixed_table


def errors(node):
    return sum(node.counts) - max(node.counts)


def all_subtrees(tree, index=0):
    """The leaves and the errors of every way to prune below a node."""
    node = tree.nodes[index]
    ways = product(*(all_subtrees(tree, child) for child in node.children)) if node.children else []
    return {(1, errors(node)), *(tuple(np.sum(way, axis=0)) for way in ways)}


@pytest.mark.parametrize("seed", range(4))
def test_the_cap_finds_the_best_subtree(seed):
    data = as_dataset(*mixed_table(100, seed, missing=0))
    tree = merge_leaves(grow_c45(data).pruned())
    subtrees = all_subtrees(tree)
    for most in range(1, len(tree.leaves)):
        capped = cap_leaves(tree, most)
        capped.check(data.columns, 3)
        found = sum(errors(capped.nodes[leaf]) for leaf in capped.leaves), len(capped.leaves)
        assert found == min((wrong, leaves) for leaves, wrong in subtrees if leaves <= most)


def test_values_with_one_answer_share_a_rule():
    data = as_dataset(pd.DataFrame({"maker": list("abcd") * 5}), pd.Series(list("xyxy") * 5))
    rules = RuleBase(merge_leaves(grow_c45(data).pruned()), data.columns, "xy")
    assert [(rule.when, rule.rows) for rule in rules] == [
        ("maker in {a, c}", 10),
        ("maker in {b, d}", 10),
    ]
