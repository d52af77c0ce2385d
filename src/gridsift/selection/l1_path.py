"""The L1 path of multinomial logistic regression, and the order in which columns enter it."""

from dataclasses import dataclass

import numpy as np

from gridsift.core.parallel import single_threaded_blas
from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import Dataset
from gridsift.learners.logistic.design import Design
from gridsift.learners.logistic.lasso import follow_path, largest_penalty

N_PENALTIES = 100
_NO_SIGNAL = 1e-6  # a largest penalty below this is rounding
_DIGITS = 5  # of the magnitudes that break ties, so that rounding and units do not


@dataclass(frozen=True)
class L1Path:
    """The optimum at each of a falling series of penalties.

    A feature is a standardized numeric column, or the standardized indicator of a nominal value.
    Where no column bears on the class at all, the path is the single penalty 0.

    Attributes
    ----------
    penalties : (penalties,) from the least that keeps every column out.
    coefficients : (penalties, classes, features)
    intercepts : (penalties, classes)
    feature_names, sources : (features,) each feature's name and input column.
    magnitudes : (penalties, columns) the Euclidean norm of each input column's coefficients.
    entry_order : the input columns that enter, first to last. Of exact copies only the first does.
    entry_steps : for each of those, the index of the first penalty at which it is in.
    ranking : (columns,) ``entry_order``, then the rest by how near they came to entering.
    losses : (penalties,) the mean log-loss on the training rows.
    violations : (penalties,) the largest error in the optimality conditions, over the penalty.
    """

    penalties: Floats
    coefficients: Floats
    intercepts: Floats
    feature_names: list[str]
    sources: Ints
    magnitudes: Floats
    entry_order: Ints
    entry_steps: Ints
    ranking: Ints
    losses: Floats
    violations: Floats

    @property
    def subsets(self) -> dict[int, tuple[int, ...]]:
        """The first columns to enter, in table order, by their number."""
        order = self.entry_order.tolist()
        return {size: tuple(sorted(order[:size])) for size in range(1, len(order) + 1)}


def l1_path(
    data: Dataset,
    n_penalties: int = N_PENALTIES,
    min_ratio: float = 1e-3,
    max_columns: int | None = None,
) -> L1Path:
    """Minimize the mean log-loss plus a penalty times the sum of absolute coefficients.

    Parameters
    ----------
    n_penalties, min_ratio : the penalties fall geometrically to this share of the largest.
    max_columns : stop once so many input columns have entered, or all that can.
    """
    with single_threaded_blas():
        design, Z = Design.learn(data)
        problem, sources, n_columns = design.problem(Z, data), design.sources, len(data.columns)
        usable = np.isfinite(design.deviation) & _first_copies(Z)
        del Z
        largest = largest_penalty(problem)
        enough = np.inf if max_columns is None else min(max_columns, len(set(sources[usable])))

        penalties, coefs, losses, violations = np.zeros(1), [], [], []
        entered, gradients = np.zeros(n_columns, np.bool_), np.zeros(n_columns)
        if largest > _NO_SIGNAL:
            penalties = largest * np.geomspace(1, min_ratio, n_penalties)
            for solution in follow_path(problem, penalties, np.append(True, usable)):
                coefs.append(solution.coef)
                losses.append(solution.loss)
                violations.append(solution.violation)
                entered[sources[solution.coef[:, 1:].any(axis=0)]] = True
                if entered.sum() >= enough:
                    break
            np.maximum.at(
                gradients, sources, np.abs(solution.gradient[:, 1:]).max(axis=0) / largest
            )
        else:
            coefs, violations = [problem.null_model()], [0.0]
            losses = [problem.score(coefs[0])[0] / problem.n_rows]

    coefficients, intercepts = design.for_all_classes(np.array(coefs))
    squares = np.zeros((n_columns, len(coefs)))
    np.add.at(squares, sources, np.einsum("pkj,pkj->jp", coefficients, coefficients))
    magnitudes = np.sqrt(squares.T)
    steps = np.where(entered, (magnitudes > 0).argmax(axis=0), len(coefs))
    strength = np.vstack([magnitudes, gradients])[steps, np.arange(n_columns)]
    ranking = np.lexsort((-strength.round(_DIGITS), steps))
    order = ranking[: entered.sum()]
    return L1Path(
        penalties=penalties[: len(coefs)],
        coefficients=coefficients,
        intercepts=intercepts,
        feature_names=design.scaler.names(data.columns),
        sources=sources,
        magnitudes=magnitudes,
        entry_order=order,
        entry_steps=steps[order],
        ranking=ranking,
        losses=np.array(losses),
        violations=np.array(violations),
    )


def _first_copies(Z: Floats) -> Mask:
    """Mark each standardized column that does not repeat an earlier one, or its negative.

    Copies could share their weight in any way; giving it all to the first keeps the rest out.
    """
    projections = np.random.default_rng(0).standard_normal((3, len(Z))) @ Z / np.sqrt(len(Z))
    first = np.unique(np.abs(projections).round(_DIGITS), axis=1, return_index=True)[1]
    return np.isin(np.arange(Z.shape[1]), first)
