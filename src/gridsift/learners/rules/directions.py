"""Fitting one weighted sum: of few columns, and with round weights."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import eigh

from gridsift.core.types import Floats, Ints, Mask
from gridsift.data.dataset import Dataset
from gridsift.learners.rules.evidence import least_price, row_worth
from gridsift.learners.rules.quantities import Quantity

_MOST_TERMS = 8  # about what fits on a line
_MOST_COLUMNS = 30  # the most promising; a Newton step takes their square
_FITTED_ROWS = 5000  # enough for weights of two digits
_TERM_WALD = 3.0  # what a column must tell to stay; it grows with the rows as the least price does
_RIDGE = 3.0  # on standardized columns: it spreads a weight over columns that tell the same
_STRAY = 0.05  # a row that is less likely than this is left to other rules, and hardly pulls
_BALANCED = 1e-3  # a balance's variance within its class, as a share of that in all rows
_SINGULAR = 1e-9  # added to variances, since a column may be a sum of others

Side = tuple[Ints, Floats]
"""Rows, and what each gains by lying above a cut."""


class Directions:
    """Fits sums of some numeric columns, where a condition has this ``price``."""

    def __init__(self, rows: Dataset, columns: Sequence[int], price: float) -> None:
        self._worth = row_worth(rows)
        self._y, self._weights = rows.y, rows.weights
        self._least_wald = max(price, _TERM_WALD * least_price(rows)) / self._worth
        self._columns = np.sort(columns[:_MOST_COLUMNS])
        X, shares = rows.X[:, self._columns], rows.weights / rows.weights.sum()
        low, high = np.quantile(X[:: 1 + len(X) // _FITTED_ROWS], [0.05, 0.95], axis=0)
        span = np.where(high > low, high - low, np.ptp(X, axis=0))
        Z = ((X - low) / span).clip(-2, 3)  # a wild cell must not steer a sum
        Z -= shares @ Z
        deviation = np.sqrt(shares @ Z**2)
        self._Z, self._scale = np.ascontiguousarray((Z / deviation).T), span * deviation

    def parting(self, sides: Sequence[Side]) -> Quantity | None:
        """The sum that parts each side's rows at a cut of its own, unless one column does.

        It is a logistic regression, from which the columns that tell least are dropped in turn.
        """
        rows, gains = (np.concatenate(each) for each in zip(*sides, strict=True))
        n_cuts, step = len(sides), 1 + len(rows) // _FITTED_ROWS
        cuts = np.arange(n_cuts).repeat([len(rows) for rows, _ in sides])[::step]
        A = np.vstack([cuts == np.arange(n_cuts)[:, None], self._Z.take(rows[::step], axis=1)])
        A *= np.sign(gains[::step])
        weights = np.abs(gains[::step]) * step / self._worth
        ridge = np.append(np.full(n_cuts, 0.01), np.full(len(self._columns), _RIDGE))
        kept, coef = np.arange(len(A)), np.zeros(len(A))
        while len(kept) > n_cuts + 1:
            coef, covariance = _logistic(A[kept], weights, ridge[kept], coef)
            staying, fewer = _thinned(coef, covariance, n_cuts, self._least_wald)
            if staying.all():
                curvature = np.linalg.inv(covariance[n_cuts:, n_cuts:]).astype(float)
                return self._rounded(kept[n_cuts:] - n_cuts, coef[n_cuts:], curvature)
            kept, coef = kept[staying], fewer[staying]
        return None

    def balances(self) -> Iterator[Quantity]:
        """Sums that are all but constant within a class, though not in all rows."""
        y, weights, Z = self._y, self._weights, self._Z
        floor = _SINGULAR * np.eye(len(Z))
        overall = (Z * weights) @ Z.T / weights.sum() + floor
        for label in np.flatnonzero(np.bincount(y) > 3 * len(Z)):
            within = np.cov(Z[:, y == label], aweights=weights[y == label], ddof=0) + floor
            kept, most, found = np.arange(len(overall)), _BALANCED, None
            while len(kept):
                inner = within[np.ix_(kept, kept)]
                shares, directions = eigh(inner, overall[np.ix_(kept, kept)])
                if shares[0] > most:
                    break
                direction, most = directions[:, 0], min(10 * shares[0], _BALANCED)
                found = kept, direction, inner / shares[0]
                kept = np.delete(kept, np.argmin(direction**2 / np.diag(np.linalg.inv(inner))))
            if found and 1 < len(found[0]) <= _MOST_TERMS:
                yield self._rounded(*found)

    def _rounded(self, kept: Ints, coef: Floats, curvature: Floats) -> Quantity:
        """The roundest weights that lie, up to a factor, within a standard error of ``coef``."""
        scale = self._scale[kept]
        exact = coef / scale
        # Each column in turn gets the weight 1, and the others one digit, then two, and so on.
        scaled = exact / np.abs(exact)[:, None] * np.sign(exact[0])
        place = 10.0 ** np.floor(np.log10(np.abs(scaled)) + 1e-9)
        for grid in (1, 0.5, *0.1 ** np.arange(1, 8)):
            tried = (scaled / place / grid).round() * place * grid
            pull = tried * scale @ curvature
            loss = coef @ curvature @ coef - (pull @ coef) ** 2 / (pull * tried * scale).sum(axis=1)
            if loss.min() <= len(kept):
                break
        weights = tuple(float(f"{weight:.9g}") for weight in tried[loss.round(6).argmin()])
        return Quantity(tuple(self._columns[kept].tolist()), weights)


def _thinned(coef: Floats, covariance: Floats, n_cuts: int, least: float) -> tuple[Mask, Floats]:
    """Drop columns whose Wald statistic is below ``least``; return which stay, and their weights.

    The statistic holds only near the fit, so no more than half go before the next one.
    """
    staying = np.ones(len(coef), bool)
    for n_terms in range(len(coef) - n_cuts, (len(coef) - n_cuts) // 2, -1):
        wald = np.where(staying, coef**2 / np.diag(covariance).clip(1e-300), np.inf)
        j = n_cuts + wald[n_cuts:].argmin()
        if wald[j] > least and n_terms <= _MOST_TERMS:
            break
        response = covariance[j] / covariance[j, j]
        coef, covariance = coef - response * coef[j], covariance - np.outer(response, covariance[j])
        staying[j] = False
    return staying, coef


def _logistic(A: Floats, weights: Floats, ridge: Floats, coef: Floats) -> tuple[Floats, Floats]:
    """Newton's method for making ``coef @ A`` positive: the coefficients and their covariance."""

    def chances(coef: Floats) -> Floats:
        return 1 / (1 + np.exp(np.minimum(-coef @ A, 700)))

    if weights @ np.log(2 * (right := chances(coef))) < 0:
        coef = np.zeros_like(coef)  # from a start that is worse than none, the steps may diverge
        right = chances(coef)
    for _ in range(12):
        pull = weights * right / (right + _STRAY) * (1 - right)
        hessian = (A * (pull * right)) @ A.T + np.diag(ridge)
        slope = A @ pull - ridge * coef
        step = np.linalg.solve(hessian, slope)
        coef = coef + step
        if step @ slope < 0.1:
            break
        right = chances(coef)
    return coef, np.linalg.inv(hessian).astype(float)
