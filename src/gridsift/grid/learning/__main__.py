"""Make the shipped recogniser again: ``python -m gridsift.grid.learning``."""

from gridsift.grid.learning.comparison import compare_trees
from gridsift.grid.learning.coverage import coverage_findings
from gridsift.grid.learning.sample import generated_sample
from gridsift.grid.learning.stored import Recipe
from gridsift.grid.learning.training import train
from gridsift.grid.recognizer import SHIPPED, WiringRecognizer


def main() -> None:
    recipe = Recipe()
    sample = generated_sample(recipe.schemes, recipe.per_scheme, recipe.seed)
    gaps = [finding.message.en for finding in coverage_findings(sample)]
    print(*gaps or ["The sample covers every scheme and situation."], sep="\n")
    comparison = compare_trees(sample, recipe)
    for table in (comparison.methods, comparison.pruning, comparison.thresholds):
        print(f"\n{table.round(4).to_string(index=False)}")
    best = comparison.recipe
    WiringRecognizer(train(best, (), 1, None)).save(str(SHIPPED), overwrite=True)
    print(f"\nWrote {SHIPPED}: {best.method}, confidence {best.confidence}.")


main()
