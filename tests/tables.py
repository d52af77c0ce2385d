"""Seeded tables for tests."""

import numpy as np
import pandas as pd

from gridsift.model.columns import learn_columns
from gridsift.prepare.dataset import Dataset


def mixed_table(n_rows=200, seed=0, missing=0.1):
    """Three numeric and two nominal columns, and three classes that depend on them noisily."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "H2": random.lognormal(3, 1, n_rows).round(2),
            "CH4": random.integers(0, 12, n_rows).astype(float),
            "tan": random.normal(0.003, 0.001, n_rows),
            "cooling": random.choice(["ODAF", "ONAF", "ONAN"], n_rows),
            "maker": random.choice(list("abcde"), n_rows),
        }
    )
    signal = np.log(X.H2) - X.CH4 / 5 + 600 * X.tan + (X.cooling == "ONAN") - (X.maker < "c")
    y = pd.qcut(signal + random.normal(0, 0.5, n_rows), 3, labels=["电晕", "沿面", "悬浮"])
    return X.mask(random.random(X.shape) < missing), y.astype(str).rename("fault")


def as_dataset(X, y):
    columns, coded = learn_columns(X)
    codes, classes = pd.factorize(y, sort=True)
    return Dataset.unweighted(coded, codes, columns, len(classes))
