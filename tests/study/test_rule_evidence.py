from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from gridsift.model.formulas import Quotient, with_built
from gridsift.model.model import Model
from gridsift.model.rule_list import RuleList
from gridsift.model.split import Split
from gridsift.study.rule_evidence import PAGE_LINES, rule_evidence
from gridsift.study.settings import Settings
from tests.model.models import at_most, over
from tests.report.trees import balanced_tree
from tests.tables import as_dataset


def list_and_evidence(X, y, tests, answers=None, rows=None, built=(), classifier=None):
    """``answers`` are the folds' on the tested ``rows``; by default all, and all right."""
    data = as_dataset(X, pd.Series(y))
    rules = RuleList.counted(
        tests, with_built(data.X, built), data.y, data.weights, data.class_weights
    )
    model = Model(
        method="rules",
        target="y",
        classes=tuple(sorted(set(y))),
        columns=tuple(data.columns),
        ranges=(None,) * len(data.columns),
        built=built,
        classifier=rules,
    )
    model = replace(model, classifier=classifier or rules)
    rows = np.arange(len(y)) if rows is None else np.array(rows)
    answers = data.y[rows] if answers is None else np.array(answers)
    prepared = SimpleNamespace(data=data, names=list(X), settings=Settings(model="rules"))
    held_out = SimpleNamespace(rows=rows, y=data.y[rows], answers=lambda _: answers)
    return model, rule_evidence(prepared, model, held_out)


X, Y, TESTS = pd.DataFrame({"x": np.arange(8.0)}), list("aaaabbbb"), [[over(3.5, 0)]]


def test_a_rules_accuracy_is_that_of_the_folds_on_its_rows():
    _, evidence = list_and_evidence(X, Y, TESTS, answers=[0, 0, 0, 0, 1, 0, 0, 0])
    assert [(each.rule, each.tested, each.accuracy) for each in evidence] == [
        (1, 4, 0.25),
        (2, 4, 1),
    ]


def test_a_rule_without_test_rows_has_no_accuracy():
    _, evidence = list_and_evidence(X, Y, TESTS, answers=[1, 0], rows=[5, 6])
    assert [(each.tested, each.accuracy) for each in evidence] == [(2, 0.5), (0, None)]


def test_a_rule_gets_no_credit_for_rows_of_other_classes():
    _, evidence = list_and_evidence(X, list("aaaabbba"), TESTS)
    assert evidence[0].accuracy == 0.75


@pytest.mark.parametrize("n_rows", [300, 30_000])
def test_each_picture_has_its_rules_rows_where_the_condition_holds(n_rows):
    random = np.random.default_rng(0)
    gases = np.exp(2 * random.normal(size=(n_rows, 2))) * (random.random((n_rows, 2)) > 0.2)
    X = pd.DataFrame(gases, columns=["a", "b"]).assign(
        c=random.normal(size=n_rows), d=random.choice(list("pqr"), n_rows)
    )
    X = X.mask(random.random(X.shape) < 0.05)
    tests = [
        [over(1, 4), Split((3,), (1.0,), (), (1, 0, 1))],
        [over(-0.5, 2), at_most(0.5, 2), over(0, 0)],
        [over(3, 1, 2)],
    ]
    model, evidence = list_and_evidence(
        X, random.choice(list("uv"), n_rows).tolist(), tests, built=(Quotient(0, (1,)),)
    )
    for rule, found in zip(model.rules(), evidence, strict=True):
        assert len(found.histograms) == len(rule.conditions)
        for histogram in found.histograms:
            own, other = np.array([histogram.own, histogram.other]) @ histogram.holds
            assert (own, own + other) == (rule.right, rule.rows)
            assert len(histogram.holds) < 40
    ratio, between = evidence[0].histograms[0], evidence[1].histograms[0]
    assert (ratio.logarithmic, between.logarithmic) == (True, False)
    assert ratio.edges[-1] < 1e6  # a ratio over 0 does not stretch the axis
    assert {-0.5, 0.5} < set(between.edges)


def test_a_large_tree_has_pictures_for_one_page():
    X = pd.DataFrame({"x": np.arange(1000) + 0.5})
    _, evidence = list_and_evidence(X, ["a", "b"] * 500, [], classifier=balanced_tree(1000))
    assert len(evidence) == 500
    assert sum(len(each.histograms) for each in evidence) == PAGE_LINES
