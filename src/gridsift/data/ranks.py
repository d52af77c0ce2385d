"""A column's values by their order alone."""

import numpy as np

from gridsift.core.types import Floats


def mid_ranks(cells: Floats) -> Floats:
    """Ranks from 1, which equal values share; a missing value stays so. pandas' are far slower."""
    _, places, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return np.where(np.isnan(cells), np.nan, (counts.cumsum() - (counts - 1) / 2)[places])
