"""Class weights decide the answer. Counts and probabilities stay true."""

import numpy as np
import pandas as pd
import pytest
from msgspec import UNSET
from msgspec.structs import replace

from gridsift import C45Classifier
from gridsift.data.columns import Column
from gridsift.learners.models import LEARNERS, fit_model
from gridsift.learners.options import FitOptions
from gridsift.model.model import Model
from gridsift.model.rule_list import ListRule, RuleList
from gridsift.model.tree import Node, Tree
from tests.model.models import over
from tests.tables import as_dataset

HIGH, LOW = (59 * 4.0, 133 * 0.5), (1 * 4.0, 347 * 0.5)
CLASSIFIERS = [
    Tree([Node((240, 240), 540, over(0, 0), (1, 2)), Node(LOW, 348), Node(HIGH, 192)]),
    RuleList([ListRule((over(0, 0),), HIGH, 192), ListRule((), LOW, 348)]),
]


def model_of(classifier, class_weights=(4.0, 0.5), names="x"):
    return Model(
        method="any",
        target="y",
        classes=("fault", "fine"),
        columns=tuple(map(Column, names)),
        ranges=(None,) * len(names),
        classifier=classifier,
        class_weights=class_weights,
    )


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_rule_gives_its_true_count_whatever_the_weights(classifier):
    model, row = model_of(classifier), {"x": 1}
    assert "IF x > 0 THEN fault  (59 of 192 rows, probability 0.309)" in str(model.rules())
    assert model.format == 2
    assert model.predict(row) == ["fault"]
    assert model.predict_proba(row)[0] == pytest.approx([60 / 194, 134 / 194])
    assert model.votes(row).argmax() == 0
    assert model.answer(row)[0].probability[0] == pytest.approx(60 / 194)
    assert model.answer(row, threshold=0.5)[0].prediction.isna().all()


def test_a_model_applied_once_gives_votes_answers_and_notes():
    model, rows = model_of(CLASSIFIERS[1]), pd.DataFrame({"x": [1, -1, None]})
    applied, (answers, findings) = model.applied_to(rows), model.answer(rows)
    assert applied.decisions.classes.tolist() == applied.votes.argmax(axis=1).tolist()
    assert applied.labels(applied.decisions.classes)[:2].tolist() == ["fault", "fine"]
    assert answers.note[2] == "x is missing; rule 1 (fault) could not be checked"
    assert applied.findings == findings


def test_a_weighted_tree_of_format_1_claims_no_count():
    model = replace(model_of(CLASSIFIERS[0], UNSET), format=1)
    assert str(model.rules()[1]) == "2. IF x > 0 THEN fault  (192 rows, probability 0.777)"


def test_an_estimators_rules_count_rows_too():
    X, y = pd.DataFrame({"x": [0] * 90 + [1] * 10}), ["fine"] * 96 + ["fault"] * 4
    rules = C45Classifier(class_weight="balanced").fit(X, y).rules()
    assert [(rule.label, rule.right, rule.rows) for rule in rules] == [
        ("fine", 90, 90),
        ("fault", 4, 10),
    ]


def rare_faults(n, seed):
    random = np.random.default_rng(seed)
    fault = random.random(n) < 0.1
    X = pd.DataFrame(random.normal(size=(n, 3)) + 0.9 * fault[:, None], columns=["x", "y", "z"])
    return X, pd.Series(np.where(fault, "fault", "fine"))


@pytest.mark.parametrize("name", LEARNERS)
def test_the_probability_is_the_chance_that_the_answer_is_right(name):
    data = as_dataset(*rare_faults(3000, 0)).balanced()
    model = model_of(
        fit_model(name, data, FitOptions()).classifier, tuple(data.class_weights), "xyz"
    )
    # A rule states the share of its training rows, so it is as hopeful as its tree is overgrown.
    X, y = rare_faults(3000, 0) if LEARNERS[name].form else rare_faults(20_000, 1)
    answers, _ = model.answer(X)
    alarms = answers.prediction == "fault"
    assert alarms.mean() > 0.12  # more than there are faults
    assert answers.probability[alarms].mean() == pytest.approx(
        (y[alarms] == "fault").mean(), abs=0.05
    )
