from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from gridsift import C45Classifier, InputError, SequentialSelector
from gridsift.core.parallel import single_threaded_blas
from gridsift.data.splitting import make_folds
from gridsift.learners.logistic.ridge import fit_logistic
from gridsift.selection.sequential.accuracy import AccuracyScorer
from gridsift.selection.sequential.likelihood import LikelihoodScorer
from gridsift.selection.sequential.scorer import ScoredSubset, first_best
from gridsift.selection.sequential.search import search, search_columns
from tests.linear_tables import awkward, dataset, rare_fault, shifted, with_text
from tests.shared import needs_shared, real_table
from tests.tables import as_dataset

both_ways = pytest.mark.parametrize("direction", ["backward", "forward"])
both_criteria = pytest.mark.parametrize("criterion", ["accuracy", "p_value"])
EXACT = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky", tol=1e-8))


def searched(data, direction, criterion, floating=False):
    by_accuracy = criterion == "accuracy"
    scorer = AccuracyScorer(data, holdout(len(data.y))) if by_accuracy else LikelihoodScorer(data)
    return search(scorer, len(data.columns), direction, floating)


def holdout(n_rows):
    rows = np.arange(n_rows)
    return [(rows[rows % 4 > 0], rows[rows % 4 == 0])]


def plain_loop(X, y, cv, forward):
    def evaluate(kept):
        found = cross_validate(
            EXACT, X[sorted(kept)], y, cv=cv, scoring=["accuracy", "neg_log_loss"]
        )
        return found["test_accuracy"].mean().round(9), found["test_neg_log_loss"].mean()

    kept = set() if forward else set(X)
    history = [] if forward else [(kept, evaluate(kept)[0])]
    while len(kept) != (X.shape[1] if forward else 1):
        tried = {name: evaluate(kept ^ {name}) for name in (set(X) - kept if forward else kept)}
        kept = kept ^ {max(tried, key=tried.get)}
        history.append((kept, max(tried.values())[0]))
    return history if forward else history[::-1]


@parametrize_with_checks(
    [SequentialSelector(cv=2), SequentialSelector(criterion="p_value", direction="forward")]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("direction", "n_classes"), [("backward", 3), ("forward", 2)])
def test_it_equals_the_plain_loop(direction, n_classes):
    X, y = shifted(200, 5, n_classes)
    history = SequentialSelector(direction=direction, cv=3).fit(X, y).history_
    folds = make_folds(as_dataset(X, pd.Series(y)), 3, 0)
    sets, scores = zip(*plain_loop(X, y, folds, direction == "forward"), strict=True)
    assert list(history["size"]) == [1, 2, 3, 4, 5]
    assert tuple(map(set, history["features"])) == sets
    assert tuple(history["score"]) == pytest.approx(scores)


@needs_shared
def test_scores_on_dry_bean_equal_the_exact_solvers():
    X, y = real_table("dry-bean")
    cv = holdout(len(y))
    for row in SequentialSelector(cv=cv).fit(X, y).history_.itertuples():
        with single_threaded_blas():
            expected = cross_validate(EXACT, X[list(row.features)], y, cv=cv)["test_score"][0]
        assert row.score == pytest.approx(expected, abs=1e-9)


def test_accuracy_is_weighted_and_a_class_unknown_to_the_fold_is_wrong():
    X, y = with_text()
    data = dataset(X, np.append(2, y[1:] == "fault"))
    data = replace(data, row_weights=1.0 + np.arange(240) % 7).balanced()
    [(train, test)] = folds = holdout(240)
    history = search_columns(data, folds)
    for size, columns in history.subsets.items():
        part = data.select(columns)
        answers = fit_logistic(part.take(train)).predict_proba(part.X[test]).argmax(axis=1)
        expected = np.average(answers == data.y[test], weights=data.weights[test])
        assert history.scores[size] == pytest.approx(expected)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_p_values_agree_with_statsmodels(n_classes):
    X, y = shifted(300, 5, n_classes)
    y[::5] = 0  # or the classes are separable, and statsmodels does not converge
    X = X.assign(x0=X["x0"] / 4 + X["x4"], site=np.random.default_rng(1).choice(list("uvw"), 300))

    def p_value(names, name):
        def fit(kept):
            coded = pd.get_dummies(X[kept].assign(one=1.0), drop_first=True, dtype=float)
            return sm.MNLogit(y, coded).fit(disp=0)

        small, large = fit([n for n in names if n != name]), fit(list({*names, name}))
        return chi2.sf(2 * (large.llf - small.llf), large.params.size - small.params.size)

    selector = SequentialSelector(criterion="p_value").fit(X, y)
    kept = list(selector.get_feature_names_out())
    assert selector.p_values_ == pytest.approx([p_value(kept, n) for n in X], rel=1e-3, abs=0)
    assert list(selector.p_values_ < 0.05) == list(selector.get_support())
    for row in selector.history_.itertuples():
        largest = max(p_value(row.features, name) for name in row.features)
        assert row.score == pytest.approx(largest, rel=1e-3, abs=0)


def test_p_values_too_small_for_a_float_still_rank_the_columns():
    X, y = shifted(20_000, 3, 2)
    data = dataset(X[["x2", "x1", "x0"]], y)
    assert searched(data, "forward", "p_value").ranking == [2, 1, 0]


@both_ways
@both_criteria
def test_a_nominal_column_moves_whole(direction, criterion):
    X, y = with_text()
    selector = SequentialSelector(direction=direction, criterion=criterion)
    pd.testing.assert_frame_equal(selector.fit_transform(X, y), X[["maker", "gas"]])


@both_ways
@both_criteria
def test_of_two_copies_the_first_wins_in_any_units(direction, criterion):
    X, y = shifted()
    histories = [
        searched(dataset(table, y), direction, criterion)
        for table in (X.assign(copy=X["x0"]), X.assign(x0=X["x0"] * 1e-12, copy=X["x0"] * 1e7))
    ]
    assert histories[0].subsets == histories[1].subsets
    assert histories[0].ranking.index(0) < histories[0].ranking.index(6)


@both_ways
@both_criteria
def test_awkward_tables_give_finite_numbers(direction, criterion):
    one_class = awkward().take(np.arange(9, 17))
    for data in (awkward(), one_class, dataset(*rare_fault(30, 2)), awkward().select([])):
        history = searched(data, direction, criterion, floating=True)
        assert sorted(history.ranking) == list(range(len(data.columns)))
        assert list(history.scores) == list(range(1, len(data.columns) + 1))
        assert all(0 <= score <= 1 + 1e-6 for score in history.scores.values())


class TrapScorer:
    """Column 1 is the best alone, but 2 and 3 are better together. It notes all that it sees."""

    def __init__(self):
        self.seen = []

    def choose(self, base, candidates):
        results = [
            ScoredSubset(c, (1 in c) + 0.1 * (2 in c) + 2 * ({2, 3} <= {*c})) for c in candidates
        ]
        self.seen += results
        return first_best(results)

    def score(self, scored):
        return scored.merit


def test_a_pinned_search_still_floats_and_keeps_the_best_of_each_size():
    assert search(TrapScorer(), 5, "forward", False, [0], None).subsets[3] == (0, 1, 2)
    scorer = TrapScorer()
    history = search(scorer, 5, "forward", True, [0], None)
    assert history.subsets[3] == (0, 2, 3)
    assert all(0 in scored.columns for scored in scorer.seen)
    for size, score in history.scores.items():
        assert score == max(scored.merit for scored in scorer.seen if len(scored.columns) == size)


@both_ways
def test_pinned_columns_stay_and_the_search_stops_at_the_wanted_size(direction):
    X, y = shifted(n_classes=2)
    selector = SequentialSelector(
        direction=direction, floating=True, pinned=["x5"], n_features_to_select=2
    )
    assert list(selector.fit(X, y).get_feature_names_out()) == ["x0", "x5"]
    assert list(selector.history_["size"]) == (
        [1, 2] if direction == "forward" else [2, 3, 4, 5, 6]
    )


@pytest.mark.parametrize("estimator", [None, KNeighborsClassifier()])
def test_a_generator_of_folds_serves_every_candidate_on_any_number_of_jobs(estimator):
    X, y = shifted(120, 4)
    groups = np.arange(120) // 10
    once = SequentialSelector(estimator, cv=GroupKFold(3).split(X, y, groups)).fit(X, y)
    splitter = SequentialSelector(estimator, cv=GroupKFold(3), n_jobs=2).fit(X, y, groups=groups)
    pd.testing.assert_frame_equal(once.history_, splitter.history_, check_exact=True)
    with pytest.raises(InputError, match="generator"):
        once.fit(X, y)


def test_groups_stay_together_under_a_plain_number_of_folds():
    random = np.random.default_rng(0)
    units = np.tile(np.arange(20), 10)
    X, y = pd.DataFrame({"unit": units.astype(str)}), random.permutation(20)[units] % 2
    assert SequentialSelector().fit(X, y).history_["score"][0] == 1
    assert SequentialSelector().fit(X, y, groups=units).history_["score"][0] <= 0.5


@both_ways
def test_it_runs_around_a_tree_on_text_and_gaps(direction):
    X, y = with_text()
    selector = SequentialSelector(C45Classifier(), direction=direction, cv=StratifiedKFold(3))
    assert list(selector.fit(X, y).get_feature_names_out()) == ["maker", "gas"]
    coded = X.assign(maker=X["maker"].map({"A": 1, "B": 2, "C": 3, "D": 4}))
    scores = list(selector.history_["score"])
    assert list(selector.set_params(nominal=["maker"]).fit(coded, y).history_["score"]) == scores
    assert coded["maker"].dtype == float


@both_criteria
def test_noise_and_constants_give_an_empty_selection(criterion):
    y = np.arange(200) % 2
    selector = SequentialSelector(criterion=criterion)
    noise = np.random.default_rng(0).normal(size=(40, 200, 3))
    assert np.mean([selector.fit(X, y).get_support().any() for X in noise]) <= 0.1
    assert not selector.fit(np.ones((200, 2)), y).get_support().any()


@both_ways
@both_criteria
def test_a_rare_fault_is_found(direction, criterion):
    selector = SequentialSelector(direction=direction, criterion=criterion)
    assert selector.fit(*rare_fault(190, 10)).history_["features"][0] == ("x1",)
    assert selector.get_support()[1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pinned": ["H2"]}, "No column 'H2'"),
        ({"pinned": [0, 1], "n_features_to_select": 1}, "2 are pinned"),
        ({"estimator": KNeighborsClassifier(), "criterion": "p_value"}, "estimator=None"),
        ({"direction": "both"}, "'direction' parameter"),
        ({"cv": [([0, 1, 2], [])]}, "no test rows"),
    ],
)
def test_wrong_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        SequentialSelector(**settings).fit(*shifted())
