"""Small studies, each run once."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import gridsift
from gridsift.report.study.page import render_study

ODD_COLUMNS = [
    "H2 & CH4",
    "[bold]",
    "$x$",
    "=1+1",
    "高压侧A相绕组热点温度最大值",
    "高压侧B相绕组热点温度最大值",
    "</script><img src=x onerror=alert(1)>",
]
ODD_CLASSES = ["<300℃", ">700℃", r"$\frac$", "{{ 7 * 7 }}"]


def odd_table(n_rows=240):
    """Names that look like markup, units from 1e-9 to 1e9, a nominal column and empty cells."""
    random = np.random.default_rng(0)
    y = np.arange(n_rows) % 4
    table = pd.DataFrame(
        {
            name: (random.normal(size=n_rows) + 2 * (y == j % 4)) * 1000.0 ** (j - 3)
            for j, name in enumerate(ODD_COLUMNS)
        }
    )
    cooling = np.array(["ONAN", "<b>ONAF</b>", "owner's spare", "ONAN"])[y]
    table["cooling"] = np.where(random.random(n_rows) < 0.6, cooling, "OFAF")
    table = table.mask(random.random(table.shape) < 0.03)
    return table.assign(fault=np.array(ODD_CLASSES)[y])


def noise_table():
    random = np.random.default_rng(1)
    noise = pd.DataFrame(random.normal(size=(120, 3)), columns=["a", "b", "c"])
    return noise.assign(y=["u", "v", "v"] * 40)


def recordings_table():
    random = np.random.default_rng(2)
    unit = np.repeat(np.arange(24), 10)
    X = random.normal(size=(24, 3))[unit] + random.normal(0, 0.3, (240, 3))
    X[:, 0] += 4 * (unit % 2)
    table = pd.DataFrame(X, columns=["rise", "width", "peak"])
    return table.assign(
        recording=[f"r{n}" for n in unit], defect=np.where(unit % 2, "电晕", "沿面")
    )


def many_classes_table():
    y = np.repeat(np.arange(36), 10)
    X = np.column_stack([y % 6, y // 6]) + np.random.default_rng(3).normal(0, 0.25, (len(y), 2))
    return pd.DataFrame(X, columns=["a", "b"]).assign(y=[f"type {k}" for k in y])


_ALL_ODD = {"pin": [*ODD_COLUMNS, "cooling"]}
STUDIES = {
    "odd": (odd_table, {"model": "c45", **_ALL_ODD}),
    "logistic": (odd_table, {"model": "logistic", "holdout": 0.3, **_ALL_ODD}),
    "network": (odd_table, {"model": "network", "scale": "normal", "holdout": 0.3, **_ALL_ODD}),
    "multivariate": (odd_table, {"model": "multivariate", "balance": True, "holdout": 0.3}),
    "noise": (noise_table, {}),
    "constant": (lambda: noise_table().assign(a=1, b=2, c=3), {}),
    "recordings": (recordings_table, {"model": "forest"}),
    "many classes": (many_classes_table, {"model": "c45"}),
}


@pytest.fixture(scope="session")
def study():
    @cache
    def run(name):
        table, options = STUDIES[name]
        return gridsift.run_study(table(), trees=30, folds=3, n_jobs=1, **options)

    return run


@pytest.fixture(scope="session")
def report(study):
    """A study's page and its charts."""

    @cache
    def render(name, lang="en"):
        found = study(name)
        return render_study(found.result, found.model, found.provenance, lang)

    return render
