import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.feature_selection import SelectorMixin

from gridsift import L1PathSelector

CELLS = np.random.default_rng(0).normal(size=(80, 3))
COLUMNS = dict(zip(["a", "^b.*$", "c"], CELLS.T, strict=True))


def test_the_private_hook_is_all_that_scikit_learn_asks_of_a_selector():
    assert SelectorMixin.__abstractmethods__ == {"_get_support_mask"}


@pytest.mark.parametrize(
    "X", [CELLS, pd.DataFrame(COLUMNS), pl.DataFrame(COLUMNS), pa.table(COLUMNS)]
)
def test_the_kept_columns_come_in_the_form_that_was_given(X):
    kept = L1PathSelector(1).fit_transform(X, CELLS[:, 2] > 0)
    assert type(kept) is type(X)
    assert np.array_equal(kept, CELLS[:, [2]])


def test_a_lazy_frame_gives_its_kept_columns():
    X = pl.DataFrame(COLUMNS).lazy()
    assert L1PathSelector(1).fit_transform(X, CELLS[:, 2] > 0).columns == ["c"]
