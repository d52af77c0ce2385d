"""Tests along the principal components of a node's rows."""

import numpy as np

from gridsift.core.types import Floats, Mask
from gridsift.learners.multivariate.nodes import Nodes
from gridsift.learners.multivariate.view import SHARPNESS, View

_OUTLYING = 4.0  # in spreads: such rows would dominate a covariance
_ROWS_PER_COLUMN = 2  # with fewer, some sum is nearly constant by chance
_MINOR = 0.2  # of a component's largest loading: the terms below it are left out
# Variances of a standardized sum: that of an exact identity, and the most that a balance has.
_ROUNDING, _BALANCE = 1e-10, 1e-3


def components(view: View, n_leading: int, max_terms: int) -> Nodes:
    """The leading components, cut down to their main terms: candidates x nodes.

    The least ones count too, if they are nearly constant. They are balances, such as the sum of
    three phase currents, which a fault may upset.
    """
    means, covariances = _moments(view)
    width = len(view.values)
    nodes = (
        np.arange(len(view.nodes)) if n_leading else _may_balance(view, covariances).nonzero()[0]
    )
    if not len(nodes):
        return view.pools[:0]
    variances, axes = np.linalg.eigh(covariances[nodes])
    n_leading, places = min(n_leading, width), np.arange(len(nodes))
    leading = (width - 1 - np.arange(n_leading))[:, None].repeat(len(nodes), axis=1)
    least = (variances <= _ROUNDING).sum(axis=1) + np.arange(2)[:, None]
    chosen = np.minimum(np.vstack([leading, least]), width - 1)
    variances, axes = variances[places, chosen], axes[places, :, chosen]
    balance, valid = variances < _BALANCE, variances > _ROUNDING
    valid[n_leading:] &= balance[n_leading:] & (least < width - n_leading)

    sizes = np.abs(axes).round(6)
    main = (-sizes).argsort(kind="stable").argsort() < max_terms
    main &= valid[..., None] & (sizes >= _MINOR * sizes.max(axis=2, keepdims=True))
    axes *= main
    if (refitted := balance & valid).any():
        axes[refitted] = _balances(covariances[nodes[refitted.nonzero()[1]]], main[refitted])
    found = axes.any(axis=(1, 2))
    weights = np.zeros((found.sum(), *means.shape))
    weights[:, nodes] = SHARPNESS * axes[found]
    tests = view.sums(weights, -(weights * means).sum(axis=2))
    tests["fixed"][:, nodes] = balance[found]
    return tests


def _moments(view: View) -> tuple[Floats, Floats]:
    """Each node's means and covariances, without its outlying rows if it has enough others."""
    usual = (np.abs(view.values) < _OUTLYING).all(axis=0)
    too_few = view.totals(usual) < _ROWS_PER_COLUMN * len(view.values)
    shares = view.weights * (usual | view.by_row(too_few))
    shares /= view.by_row(view.totals(shares))
    values = view.winsorized(_OUTLYING).astype(np.float64)
    weighted = values * shares
    means = view.totals(weighted).T
    return means, view.products(weighted, values) - means[:, :, None] * means[:, None]


def _may_balance(view: View, covariances: Floats) -> Mask:
    """The nodes where some sum may be nearly constant. That is far cheaper to tell than which."""
    width = len(view.values)
    may = view.sizes >= _ROWS_PER_COLUMN * width
    lift = np.where(covariances[may] > _ROUNDING, _ROUNDING, 1)  # a constant column is no balance
    inverses = np.linalg.inv(covariances[may] + lift * np.eye(width))
    may[may] = inverses.trace(axis1=1, axis2=2) > 1 / _BALANCE
    return may


def _balances(covariances: Floats, main: Mask) -> Floats:
    """The most nearly constant sum of each line's main columns, with a variance of 1; or none."""
    lines, places = np.arange(len(main))[:, None], (~main).argsort(kind="stable")
    places = places[:, : main.sum(axis=1).max()]
    used = main[lines, places]
    own = covariances[lines[..., None], places[:, :, None], places[:, None]]
    own = np.where(used[:, :, None] & used[:, None], own, np.eye(used.shape[1]))
    variances, axes = np.linalg.eigh(own)
    least, weights = variances[:, :1], np.zeros(main.shape)
    spread = np.sqrt(np.where((least > _ROUNDING) & (least < _BALANCE), least, np.inf))
    weights[lines, places] = used * axes[..., 0] / spread
    return weights
