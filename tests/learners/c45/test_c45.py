import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from gridsift import C45Classifier, InputError
from gridsift.learners.c45.algorithm import grow_c45
from tests.learners.c45.naive import NaiveC45
from tests.tables import as_dataset, mixed_table


def nested(tree, index=0):
    node = tree.nodes[index]
    if node.split is None:
        return None
    cut = node.split.cuts[0] if node.split.cuts else None
    return node.split.columns[0], cut, [nested(tree, child) for child in node.children]


def column(values, name="x"):
    return pd.DataFrame({name: values})


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("missing", "balance"), [(0, False), (0.15, False), (0, True)])
def test_the_kernels_match_their_naive_twin(seed, missing, balance):
    data = as_dataset(*mixed_table(130, seed, missing)).take(np.arange(100))
    data = data.balanced() if balance else data
    naive, grown = NaiveC45(data), grow_c45(data)
    collapsed = naive.collapse(naive.grow(data.weights), data.weights)
    pruned = naive.prune(collapsed, data.weights)

    assert nested(grown.pruned(None)) == collapsed
    tree = grown.pruned()
    assert nested(tree) == pruned
    counts = [naive.counts(leaf) for leaf in naive.leaves(pruned, data.weights)]
    assert np.allclose([tree.nodes[leaf].counts for leaf in tree.leaves], counts)


def test_it_passes_the_checks_of_scikit_learn():
    check_estimator(C45Classifier(), on_skip=None)


@pytest.mark.parametrize("factor", [1e-12, 3.7, 1e9])
def test_a_change_of_units_changes_no_tree(factor):
    (X, y), (new, _) = mixed_table(400), mixed_table(400, seed=1)
    scaled, new_scaled = (t.assign(H2=t.H2 * factor, CH4=t.CH4 * factor) for t in (X, new))
    model, other = C45Classifier().fit(X, y), C45Classifier().fit(scaled, y)
    assert [node.counts for node in model.tree_.nodes] == [n.counts for n in other.tree_.nodes]
    assert np.array_equal(model.predict_proba(new), other.predict_proba(new_scaled))


@pytest.mark.parametrize(
    ("values", "cut"), [([1e-9, 2e-9, 8e-9, 9e-9], "2e-9"), ([0.001, 0.002, 0.003, 0.004], "0.002")]
)
def test_tiny_values_are_split_and_printed_in_full(values, cut):
    rules = C45Classifier().fit(column(values), list("aabb")).rules()
    assert [(rule.when, rule.label) for rule in rules] == [
        (f"x <= {cut}", "a"),
        (f"x > {cut}", "b"),
    ]


@pytest.mark.parametrize("prune", [True, False])
def test_no_test_has_only_one_class_below_it(prune):
    model = C45Classifier(prune=prune).fit(column(range(1, 9)), list("aaaabaaa"))
    assert str(model.rules()) == "1. IF TRUE THEN a  (7 of 8 rows, probability 0.800)"


def test_a_missing_or_unseen_value_blends_the_branches():
    model = C45Classifier().fit(column(["ONAN"] * 6 + ["ONAF"] * 2), ["a"] * 6 + ["b"] * 2)
    probabilities = model.predict_proba(column(["OFAF", None, "ONAF"]))
    assert np.allclose(probabilities, [[0.75, 0.25], [0.75, 0.25], [0, 1]])


def test_equal_rows_of_two_classes_make_a_mixed_leaf():
    model = C45Classifier().fit(column([1.0, 1.0]), ["沿面", "电晕"])
    assert model.predict_proba(column([1.0])).tolist() == [[0.5, 0.5]]
    assert model.classes_.tolist() == ["沿面", "电晕"]


def test_a_weight_of_two_equals_a_repeated_row():
    X, y = mixed_table()
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    rows = np.repeat(np.arange(len(y)), weights)
    weighted = C45Classifier().fit(X, y, weights)
    assert str(weighted.rules()) == str(C45Classifier().fit(X.iloc[rows], y.iloc[rows]).rules())


def test_class_weights_let_a_rare_class_win_and_rows_stay_rows():
    X, y = column([0] * 90 + [1] * 10), ["fine"] * 96 + ["fault"] * 4
    assert C45Classifier().fit(X, y).get_n_leaves() == 1
    rules = C45Classifier(class_weight="balanced").fit(X, y).rules()
    assert [(rule.label, rule.rows) for rule in rules] == [("fine", 90), ("fault", 10)]


def test_plain_gain_favors_many_values_and_the_ratio_does_not():
    X = pd.DataFrame({"many": np.repeat(list("abcdefgh"), 5), "few": ["u"] * 19 + ["v"] * 21})
    X["noise"], y = list("pq") * 20, [0] * 20 + [1] * 20
    roots = [
        C45Classifier(criterion).fit(X, y).rules()[0].when for criterion in ("gain", "gain_ratio")
    ]
    assert roots == ["many = a", "few = u"]


def test_each_limit_shrinks_the_tree():
    X, y = mixed_table(600, missing=0)
    full = C45Classifier(prune=False).fit(X, y).get_n_leaves()
    for limit in {"min_rows": 20}, {"min_gain": 0.15}, {"prune": True, "confidence": 0.05}:
        assert C45Classifier(**{"prune": False} | limit).fit(X, y).get_n_leaves() < full
    assert C45Classifier(max_depth=3).fit(X, y).get_depth() == 3
    capped = [C45Classifier(max_leaves=n).fit(X, y) for n in (1, 2, 5, 12)]
    assert [model.get_n_leaves() for model in capped] == [1, 2, 5, 12]
    assert np.all(np.diff([model.score(X, y) for model in capped]) > 0)


def test_it_takes_polars_frames_arrays_and_a_grid_search():
    polars = pytest.importorskip("polars")
    X, y = mixed_table()
    expected = C45Classifier().fit(X, y).predict_proba(X)
    for table in polars.from_pandas(X), X.to_numpy():
        assert np.array_equal(C45Classifier().fit(table, y).predict_proba(table), expected)
    search = GridSearchCV(C45Classifier(), {"confidence": [0.1, 0.3]}, cv=3).fit(X, y)
    assert search.best_score_ > 0.4


def test_numbers_can_be_declared_nominal():
    X, y = column([1, 2, 3] * 4, "tap"), list("aba") * 4
    rules = C45Classifier(nominal=["tap"]).fit(X, y).rules()
    assert [rule.when for rule in rules] == ["tap = 1", "tap = 2", "tap = 3"]
    with pytest.raises(InputError, match="No column 'tip'"):
        C45Classifier(nominal=["tip"]).fit(X, y)


def test_rows_that_go_down_many_branches_find_room():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(list("abcdefgh"), (200, 3)))
    y = X[0].isin(list("abc")) ^ (X[1] > "f")
    data = as_dataset(X.mask(rng.random(X.shape) < 0.4).rename(columns=str), y)
    naive = NaiveC45(data)
    pruned = naive.prune(naive.collapse(naive.grow(data.weights), data.weights), data.weights)
    assert nested(grow_c45(data).pruned()) == pruned is not None
