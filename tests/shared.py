"""The real files beside the checkout. Tests that need them are skipped where they are absent."""

import json
from pathlib import Path

import pandas as pd
import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")


def real_table(name):
    """The columns and the classes of a table in ``data/tables``, read without gridsift."""
    folder = SHARED / "data" / "tables"
    nominal = json.loads((folder / "nominal-columns.json").read_text()).get(name, [])
    table = pd.read_csv(
        folder / f"{name}.csv",
        dtype=dict.fromkeys(nominal, str),
        keep_default_na=False,
        na_values=[""],
    )
    return table.iloc[:, :-1], table.iloc[:, -1]


def fixed_folds(y):
    """The ten folds of ``reference/peers.csv``, as (training rows, test rows)."""
    fold = (y.groupby(y).cumcount() % 10).to_numpy()
    return [((fold != k).nonzero()[0], (fold == k).nonzero()[0]) for k in sorted(set(fold))]
