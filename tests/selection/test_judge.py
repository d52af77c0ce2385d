"""The judge's heats spare trees, and change no clear verdict."""

from itertools import combinations

import numpy as np
import pytest

from gridsift.data.columns import Column
from gridsift.data.dataset import Dataset
from gridsift.selection.judge import Judge


@pytest.fixture(scope="module")
def data():
    """The class needs the first two of five columns."""
    X = np.random.default_rng(0).normal(size=(3000, 5))
    return Dataset.unweighted(X, (X[:, 0] * X[:, 1] > 0).astype(np.intp), [Column("x")] * 5, 2)


def test_the_best_subset_wins_and_clear_losers_get_no_full_forest(data):
    judge = Judge(data, 0)
    assert judge.best(combinations(range(5), 2)) == (0, 1)
    assert judge.keeps_up((0, 1), (0, 1, 2, 3, 4))
    assert not judge.keeps_up((0, 2), (0, 1))
    assert (0, 2) not in judge._merits


def test_a_merit_is_the_same_whether_its_heat_grows_on_or_is_grown_again(data):
    at_once, later = Judge(data, 0), Judge(data, 0)
    for subset in [(0, 1, 2), *combinations(range(5), 2)]:
        later.heat(subset)
    assert later.merit((0, 1, 2)).total == at_once.merit((0, 1, 2)).total


def test_a_built_column_is_judged_beside_the_others(data):
    wider = Judge(data, 0).with_columns([data.X[:, 0] * data.X[:, 1]])
    assert wider.best([(0,), (1,), (5,)]) == (5,)
