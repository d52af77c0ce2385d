"""Growing a recogniser's tree from generated yards and a user's examples."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from gridsift.common.parallel import Progress
from gridsift.grid.generator.variants import vary_yard
from gridsift.grid.learning.experience import of_generated, of_taught, strange_features
from gridsift.grid.learning.sample import Sample, generated_sample
from gridsift.grid.learning.stored import Example, Recipe, Stored
from gridsift.grid.schemes import UNKNOWN
from gridsift.grid.yard.features import COLUMNS, deciding, feature_table
from gridsift.learners.multivariate.algorithm import fit_multivariate
from gridsift.model.columns import Floats
from gridsift.model.model import Model
from gridsift.model.tree import Tree
from gridsift.prepare.dataset import Dataset
from gridsift.study.models import Workshop
from gridsift.study.settings import Settings

_EXAMPLES_FOR_A_FULL_CLASS = 3
_FEWEST_VARIANTS = 40
_MOST_TAKEN = 0.15
_BUILD = [column.name not in ("share_idle", "share_loose") for column in COLUMNS]


def train(
    recipe: Recipe, examples: Sequence[Example], n_jobs: int | None, progress: Progress | None
) -> Stored:
    """Grow the tree, and note what was seen of each scheme."""
    generated = generated_sample(recipe.schemes, recipe.per_scheme, recipe.seed, n_jobs, progress)
    experience = tuple(
        seen
        for scheme in generated.classes
        for seen in of_generated(scheme, deciding(generated.of_scheme(scheme)))
    )
    base = Stored(
        recipe=recipe,
        examples=tuple(examples),
        experience=experience,
        model=_fit(generated, recipe),
    )
    if not (taught := list(_variants(generated, base, examples))):
        return base
    experience += tuple(of_taught(new.classes[0], deciding(new.features)) for new in taught)
    return replace(
        base, experience=experience, model=_fit(Sample.joined([generated, *taught]), recipe)
    )


def _variants(generated: Sample, base: Stored, examples: Sequence[Example]) -> Iterator[Sample]:
    """For each taught scheme, its examples multiplied into enough yards to learn a rule from."""
    counts = Counter(example.scheme for example in examples)
    found: dict[str, list[Floats]] = defaultdict(list)
    rng = Random(base.recipe.seed)
    for example in examples:
        own = feature_table([example.devices])
        before = _known_as(base, own)[0]
        if before == example.scheme:
            continue
        evidence = min(counts[example.scheme] / _EXAMPLES_FOR_A_FULL_CLASS, 1)
        number = int(base.recipe.per_scheme * evidence / counts[example.scheme]) + _FEWEST_VARIANTS
        # What sets it apart from a known scheme may be a detail that free variation would erase.
        yards = vary_yard(example.devices, number, rng, freely=before == UNKNOWN)
        rows = np.vstack([own, feature_table(yards)])
        rows = rows[np.isin(_known_as(base, rows), [UNKNOWN, before, example.scheme])]
        # An example that looks like a known scheme's everyday yards is only remembered.
        if (
            before == UNKNOWN
            or _overlap(rows, generated.of_scheme(before)) < evidence * _MOST_TAKEN
        ):
            found[example.scheme].append(rows)
    return (Sample.of(np.vstack(rows), scheme) for scheme, rows in found.items())


def _overlap(variants: Floats, known: Floats) -> float:
    """The share of a known scheme's yards that a rule for the variants would take over."""
    seen = set(map(bytes, deciding(variants)[:, _BUILD]))
    return sum(bytes(row) in seen for row in deciding(known)[:, _BUILD]) / len(known)


def _known_as(base: Stored, features: Floats) -> NDArray[np.object_]:
    X = deciding(features)
    best = base.model.classifier.predict_proba(X).argmax(axis=1)
    schemes = np.array(base.model.classes, dtype=object)[best]
    return np.where(strange_features(base.experience, X, schemes).any(axis=1), UNKNOWN, schemes)


def fit_tree(data: Dataset, recipe: Recipe) -> Tree:
    """The study's trees, on the features as they are: sums only along principal components."""
    if recipe.method == "multivariate":
        return fit_multivariate(data, directions="pca", seed=recipe.seed)
    settings = Settings(confidence=recipe.confidence, seed=recipe.seed)
    tree = Workshop(data, None, settings, formulas=()).fit(recipe.method).classifier
    assert isinstance(tree, Tree)
    return tree


def _fit(sample: Sample, recipe: Recipe) -> Model:
    return Model(
        method=recipe.method,
        target="scheme",
        classes=sample.classes,
        columns=COLUMNS,
        ranges=(None,) * len(COLUMNS),
        classifier=fit_tree(sample.dataset(), recipe),
    )
