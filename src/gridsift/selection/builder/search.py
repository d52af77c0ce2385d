"""Keeping the built columns that pay in a validation inside the given rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from gridsift.learners.c45.algorithm import grow_c45
from gridsift.learners.multivariate.sample import Sample
from gridsift.model.columns import Floats, Ints
from gridsift.model.conditions import built_columns
from gridsift.model.formulas import Conjunction, Formula, Quotient, with_built
from gridsift.prepare.dataset import Dataset
from gridsift.selection.builder import proposals
from gridsift.selection.builder.probe import gains, ranks

_MOST_ROWS = 3000
_MOST_COLUMNS = 64
_FOLDS = 3
_CONFIDENCE = 0.1
_LEAF_PRICE, _FORMULA_PRICE = 0.5, 1.5  # in misjudged rows


def build_features(data: Dataset, seed: int = 0, units: Ints | None = None) -> list[Formula]:
    """Find the few formulas that make a tree on these rows clearly better, or none.

    Parameters
    ----------
    units : (rows,) rows with one number stay together in the validation.
    """
    sample = Sample.of(data, seed, _MOST_ROWS)
    # Equal rows are one piece of evidence, but the commoner a row is, the more it matters.
    weights, ones = sample.weights / sample.weights.mean(), np.ones(data.n_classes)
    few = replace(data.take(sample.origin), row_weights=weights, class_weights=ones)
    columns = _promising_columns(few)
    few = few.select(columns)
    folds = sample.folds(units, _FOLDS)
    if folds.max() == 0:
        return []

    # Choosing among quotients hardly flatters their score, but a conjunction's cuts are fitted.
    low, high = (end.reduce(data.X, axis=0)[columns] for end in (np.fmin, np.fmax))
    found = proposals.quotients(few, low, high)
    kept = found[: _paying(few, folds, len(found), lambda _: found)]
    few = with_features(few, kept)
    found = proposals.conjunctions(few, len(columns))
    size = _paying(few, folds, len(found), lambda part: proposals.conjunctions(part, len(columns)))
    return [_renumbered(formula, columns.tolist()) for formula in kept + found[:size]]


def with_features(data: Dataset, formulas: Sequence[Formula]) -> Dataset:
    """Append a column for each formula, named by it."""
    columns = [*data.columns, *built_columns(data.columns, formulas)]
    return replace(data, X=with_built(data.X, formulas), columns=columns)


def _promising_columns(data: Dataset) -> Ints:
    if len(data.columns) <= _MOST_COLUMNS:
        return np.arange(len(data.columns))
    found, _ = gains(ranks(data.X.T), data, np.arange(len(data.y)))
    return np.sort(np.argsort(-found, kind="stable")[:_MOST_COLUMNS])


def _paying(
    data: Dataset, folds: Ints, n_found: int, propose: Callable[[Dataset], list[Formula]]
) -> int:
    """How many of the proposed formulas to keep: the best count, if it clearly beats none."""
    if not n_found:
        return 0
    sizes = sorted({0, n_found, *(size for size in (1, 2, 5) if size < n_found)})
    wrong, leaves = np.zeros((len(sizes), len(folds))), np.zeros(len(sizes))
    for fold in np.unique(folds):
        training, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        built = with_features(data, propose(data.take(training)))
        for line, size in enumerate(sizes):
            part = built.select(range(min(len(data.columns) + size, len(built.columns))))
            wrong[line, held], n_leaves = _tried(part, training, held)
            leaves[line] += n_leaves / (folds.max() + 1)
    costs = wrong.sum(axis=1) + _LEAF_PRICE * leaves + _FORMULA_PRICE * np.array(sizes)
    best = int(np.argmin(costs))
    standard_error = np.linalg.norm(wrong[0] - wrong[best])
    return sizes[best] if costs[0] - costs[best] > 1.5 * standard_error else 0


def _tried(data: Dataset, training: Ints, held: Ints) -> tuple[Floats, int]:
    tree = grow_c45(data.take(training)).pruned(_CONFIDENCE)
    test = data.take(held)
    return (tree.predict_proba(test.X).argmax(axis=1) != test.y) * test.weights, len(tree.leaves)


def _renumbered(formula: Formula, columns: list[int]) -> Formula:
    if isinstance(formula, Quotient):
        return Quotient(columns[formula.numerator], tuple(columns[j] for j in formula.denominator))
    return Conjunction(
        tuple(structs.replace(test, columns=(columns[test.columns[0]],)) for test in formula.tests)
    )
