import numpy as np
import pandas as pd
import pytest

from gridsift.data.ranks import mid_ranks


@pytest.mark.parametrize("cells", [[], [np.nan], [3, np.nan, 1, 3, -0.0, 0, np.nan, 3, 9]])
def test_ranks_are_those_of_pandas(cells):
    cells = np.array(cells, dtype=float)
    np.testing.assert_array_equal(mid_ranks(cells), pd.Series(cells).rank())
