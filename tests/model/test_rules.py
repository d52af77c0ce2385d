import re
from math import inf

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from gridsift.data.columns import Column
from gridsift.model.conditions import Condition
from gridsift.model.formulas import Conjunction
from gridsift.model.implication import without_implied
from gridsift.model.rounding import clear_between, shorten, shorten_formula, shortest_between
from gridsift.model.rules import RuleBase
from gridsift.model.tree import Node, Split, Tree
from tests.model.models import every_kind_of_test, fitted_model, over
from tests.tables import mixed_table


def test_each_kind_of_condition_reads_plainly():
    assert [rule.when.split(" AND ", 1) for rule in every_kind_of_test().rules()] == [
        ["0.82*H2 - 1.3*CH4 <= -1.5", "(H2/CH4 <= 0.3 OR H2/CH4 > 1.1)"],
        ["0.82*H2 - 1.3*CH4 <= -1.5", "0.3 < H2/CH4 <= 1.1"],
        [
            "0.82*H2 - 1.3*CH4 > -1.5",
            "2*(H2/(H2+CH4)) - 0.1*H2 <= 0.75 AND cooling in {ODAF, ONAN}",
        ],
        ["0.82*H2 - 1.3*CH4 > -1.5", "2*(H2/(H2+CH4)) - 0.1*H2 <= 0.75 AND cooling = ONAF"],
        [
            "0.82*H2 - 1.3*CH4 > -1.5",
            "2*(H2/(H2+CH4)) - 0.1*H2 > 0.75 AND NOT (H2 > 2 AND cooling in {ODAF, ONAF})",
        ],
        [
            "0.82*H2 - 1.3*CH4 > -1.5",
            "2*(H2/(H2+CH4)) - 0.1*H2 > 0.75 AND H2 > 2 AND cooling in {ODAF, ONAF}",
        ],
    ]


def test_conditions_on_one_column_become_one_interval():
    X = pd.DataFrame({"x": np.repeat([0.1234, 1.8765, 2.3456, 37.891], 10)})
    model = fitted_model(X, pd.Series(np.repeat(list("abcd"), 10)))
    assert [rule.when for rule in model.rules()] == [
        "x <= 1",
        "1 < x <= 2",
        "2 < x <= 20",
        "x > 20",
    ]
    assert str(model.rules()[0]) == "1. IF x <= 1 THEN a  (10 of 10 rows, probability 0.875)"


def test_the_printed_rules_give_the_answer_and_probability_of_the_model():
    X, y = mixed_table(500, missing=0)
    X = X.select_dtypes("number")
    model = fitted_model(X, y)
    answers, _ = model.answer(X)
    for rule in model.rules():
        rows = X.query(rule.when.replace("AND", "and")).index
        assert len(rows) == rule.rows
        assert set(answers.rule[rows]) == {rule.id}
        assert set(answers.prediction[rows]) == {rule.label}
        assert np.allclose(answers.probability[rows], rule.probability)


@pytest.mark.parametrize(
    ("low", "high", "near", "expected"),
    [
        (0.6, 1.0, 0.6, 0.6),
        (3, 4, 3, 3),
        (-2.5, 7, 1, 0),
        (328.8438, 331.2, 329, 330),
        (-1, 0, -1, -1),
    ],
)
def test_the_shortest_number_in_a_gap(low, high, near, expected):
    assert shortest_between(low, high, near) == expected


@given(st.lists(st.floats(-1e30, 1e30), min_size=2, max_size=2, unique=True))
def test_a_shortened_cut_stays_in_its_gap(ends):
    low, high = sorted(ends)
    assert low <= shortest_between(low, high, low) < high


def test_a_sum_is_shortened_without_moving_a_row():
    X = np.random.default_rng(0).normal(size=(200, 3)) * [1e-9, 1, 1e4]
    split = Split((0, 1, 2), (8.2345678e8, -1.3456789, 1.2345678e-6), (0.12345678,), (0, 1))
    leaves = [Node((1.0, 0.0), 1), Node((0.0, 1.0), 1)]
    tree = Tree([Node((1.0, 1.0), 2, split, (1, 2)), *leaves])
    short = shorten(tree, X)
    assert np.array_equal(short.rule_numbers(X), tree.rule_numbers(X))
    numbers = *short.nodes[0].split.weights, *short.nodes[0].split.cuts
    assert all(float(f"{number:.2g}") == number for number in numbers)


def test_a_cut_with_no_rows_on_one_side_is_shortened_too():
    split = Split((0,), (1.0,), (-413.48087, 1.23456, 1.23457, 77.7777), (0, 1, 0, 1, 0))
    tree = Tree([Node((1.0, 1.0), 2, split, (1, 2)), Node((1.0, 0.0), 1), Node((0.0, 1.0), 1)])
    assert shorten(tree, np.array([[0.5], [3.5]])).nodes[0].split.cuts == (-200, 2, 3, 40)


def test_rules_come_in_chinese_too():
    rules = every_kind_of_test().rules("zh")
    assert (
        str(rules[1])
        == "2. 若 S1 <= -1.5 且 0.3 < H2/CH4 <= 1.1，则为 b（4 行中 3 行相符，概率 0.667）"
    )
    assert not any(word in str(rules) for word in ("IF", "AND", "OR", "NOT", "rows"))


def test_a_tree_defines_each_sum_once():
    model = every_kind_of_test()
    rules = model.rules()
    assert rules.sums == {"S1": "0.82*H2 - 1.3*CH4", "S2": "2*(H2/(H2+CH4)) - 0.1*H2"}
    assert str(rules).startswith("S1 = 0.82*H2 - 1.3*CH4\nS2 = ")
    assert str(rules).count("0.82") == 1
    assert model.n_terms == len(re.findall(r"H2|CH4|cooling|S\d", str(rules)))

    frame = rules.to_frame()
    assert list(frame)[:5] == ["rule", "conditions", "class", "rows", "probability"]
    assert frame.loc[1, ["conditions", "right", "sums"]].tolist() == [
        "S1 <= -1.5 AND 0.3 < H2/CH4 <= 1.1",
        3,
        "S1 = 0.82*H2 - 1.3*CH4",
    ]


def test_a_sum_never_takes_a_columns_name():
    tree = Tree([Node((1, 1), 2, over(0, 0, 1), (1, 2)), Node((1, 0), 1), Node((0, 1), 1)])
    assert RuleBase(tree, [Column("s2"), Column("S7")], "ab").sums == {"Sum1": "s2 + S7"}


def bound(weights, low=-inf, high=inf):
    columns = np.flatnonzero(weights)
    return Condition(
        tuple(columns.tolist()), tuple(np.array(weights)[columns].tolist()), ((low, high),)
    )


@pytest.mark.parametrize(
    ("conditions", "kept"),
    [
        ([bound([1, 1], low=1), bound([1, 0], low=1), bound([0, 1], low=0)], [1, 2]),
        ([bound([1, 1], low=1.01), bound([1, 0], low=1), bound([0, 1], low=0)], [0, 1, 2]),
        ([bound([1, 0], high=5), bound([1, 1], high=6), bound([0, 1], low=2)], [1, 2]),
        ([bound([1, 1], high=1), bound([2, 2], high=1)], [1]),
        ([bound([1e-9, -1e6], high=1), bound([1, 0], high=1e9), bound([0, 1], low=1e-8)], [1, 2]),
        # Where both are at their limits, the sum is 0, and not over it.
        ([bound([-1, -1], low=0), bound([1, 0], high=1), bound([0, 1], high=-1)], [0, 1, 2]),
    ],
)
def test_a_condition_that_the_others_imply_is_dropped(conditions, kept):
    assert without_implied(tuple(conditions)) == tuple(conditions[i] for i in kept)


def test_only_the_implied_end_of_an_interval_is_dropped():
    others = bound([1, 0], low=1), bound([0, 1], low=1)
    assert without_implied((bound([1, 1], 0, 9), *others)) == (bound([1, 1], high=9), *others)


@pytest.mark.parametrize("seed", range(10))
def test_linear_programs_agree_on_what_is_implied(seed):
    random = np.random.default_rng(seed)
    A, b, units = random.normal(size=(10, 3)), random.uniform(0.2, 2, 10), [1e-9, 1, 1e6]
    bounds = [bound(row * units, high=limit) for row, limit in zip(A, b, strict=True)]

    def needed(i):
        rest = np.arange(10) != i
        best = linprog(-A[i], A[rest], b[rest], bounds=(None, None))
        return best.status == 3 or -best.fun > b[i]

    assert without_implied(tuple(bounds)) == tuple(bounds[i] for i in range(10) if needed(i))


def test_cuts_keep_clear_of_the_values_in_any_precision():
    random = np.random.default_rng(0)
    exact = pd.DataFrame(random.integers(0, 12, (300, 2)) / 10, columns=["a", "b"])
    y = pd.Series(np.where((exact.a > 0.35) & (exact.b < 0.75), "fault", "fine"))
    single = exact.astype("float32")
    for trained, asked in (exact, single), (single, exact):
        model = fitted_model(trained, y)
        assert model.predict(asked).tolist() == y.tolist()
        assert {c for node in model.classifier.nodes if node.split for c in node.split.cuts} == {
            0.35,
            0.75,
        }
    both = shorten_formula(Conjunction((over(0.3, 0), over(0.7, 1))), exact.to_numpy())
    assert both.tests == (over(0.35, 0), over(0.75, 1))


def test_a_cut_avoids_the_values_of_rows_that_do_not_reach_it():
    assert clear_between(1.5, 2.5, 2, np.array([1.5, 2.5])) == 2
    assert clear_between(1.5, 2.5, 2, np.array([1.5, 1.9, 2, 2.5])) == 2.1


@given(st.lists(st.floats(-1e30, 1e30), min_size=2, max_size=2, unique=True))
def test_a_clear_cut_stays_in_its_gap(ends):
    low, high = sorted(ends)
    assert low <= clear_between(low, high, low, np.array([low, high])) < high
