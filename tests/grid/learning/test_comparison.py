from gridsift.grid.learning.comparison import compare_trees
from gridsift.grid.learning.sample import generated_sample
from gridsift.grid.learning.stored import Recipe


def test_three_trees_are_compared_and_the_plainest_wins_a_tie():
    recipe = Recipe(("double_bus", "ring", "breaker_and_half"), per_scheme=60)
    found = compare_trees(generated_sample(recipe.schemes, 60, 0), recipe, n_folds=3)
    assert list(found.methods["method"]) == ["c45", "multivariate", "discretized"]
    assert found.methods["accuracy"].min() > 0.8
    assert found.recipe.method == "c45"
    assert found.pruning["rules"].is_monotonic_increasing
    assert found.thresholds["answered"].is_monotonic_decreasing
