import re

import numpy as np
import pandas as pd
import pytest

import gridsift
from gridsift.core.errors import InputError
from gridsift.estimators.parameters import check_parameters
from tests.tables import mixed_table


@pytest.mark.parametrize(
    ("estimator", "name", "value", "allowed"),
    [
        ("C45Classifier", "confidence", 0.6, "a number (> 0, <= 0.5), not 0.6"),
        ("C45Classifier", "min_rows", np.nan, "a number (> 0), not nan"),
        ("C45Classifier", "criterion", "gini", "'gain' or 'gain_ratio', not 'gini'"),
        ("C45Classifier", "prune", "no", "True or False"),
        ("C45Classifier", "max_depth", 2.5, "a whole number (>= 1) or None"),
        ("C45Classifier", "class_weight", "even", "a dict (each value a number) or 'balanced'"),
        ("C45Classifier", "nominal", 1.5, "a list (each item a name or a whole number)"),
        ("ForestClassifier", "max_features", 0, "a whole number (>= 1) or 'sqrt'"),
        ("ForestSelector", "n_estimators", 0, "a whole number (>= 1), not 0"),
        ("NetworkClassifier", "hidden", (8, 0), "a list (each item a whole number (>= 1))"),
        ("MultivariateTreeClassifier", "directions", "lda", "'all' or 'pca'"),
        ("L1PathSelector", "min_ratio", 1, "a number (> 0, < 1)"),
        ("SequentialSelector", "cv", 1, "2 folds or more"),
        ("SequentialSelector", "estimator", "knn", "a scikit-learn classifier"),
    ],
)
def test_a_wrong_parameter_is_named_with_what_it_may_be(estimator, name, value, allowed):
    expected = re.escape(f"The '{name}' parameter must be {allowed}")
    with pytest.raises(InputError, match=expected) as caught:
        getattr(gridsift, estimator)(**{name: value}).fit(*mixed_table())
    assert "must be" not in caught.value.message.say("zh")


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_a_class_weight_that_makes_no_sense_is_refused(weight):
    with pytest.raises(InputError, match="class_weight must hold finite numbers"):
        gridsift.ForestClassifier(class_weight={1: weight}).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize(
    "nominal", [None, "a", {"a"}, range(2), np.array([0, 1]), np.array(["a"]), pd.Index(["a"])]
)
def test_values_may_come_from_numpy_and_pandas(nominal):
    estimator = gridsift.C45Classifier(
        np.str_("gain"),
        prune=np.True_,
        confidence=np.float32(0.1),
        max_depth=np.int64(3),
        class_weight={np.int64(0): np.float64(2), "arcing": 1},
        nominal=nominal,
    )
    check_parameters(estimator)
    assert estimator.nominal is nominal


def test_a_users_subclass_may_annotate_as_it_likes():
    class Stump(gridsift.C45Classifier):
        def __init__(self, note: "Unknown" = None):  # noqa: F821
            super().__init__(max_depth=1)
            self.note = note

    assert Stump(note=object()).fit(*mixed_table()).get_depth() == 1
