"""Small tables of every awkward kind: a study gives a whole result, or a clear refusal."""

import json

import numpy as np
import pandas as pd
import pytest

import gridsift as gs


def odd_table(random):
    n = int(random.choice([2, 3, 4, 6, 12, 35, 70]))
    y = random.choice(random.integers(2, 5), n)
    kinds = {
        "normal": lambda: random.normal(size=n) + y,
        "tiny": lambda: (random.random(n) + y) * 1e-15,
        "offset": lambda: 1e12 + random.integers(0, 3, n) + y,
        "huge": lambda: random.lognormal(0, 20, n),
        "zeros": lambda: (random.random(n) < 0.1) * 1.0,
        "once": lambda: np.where(np.arange(n) == 0, 5.0, np.nan),
        "class": lambda: y * 1.5,
        "words": lambda: random.choice(["a", "b", "<c>"], n),
        "truth": lambda: y > 0,
        "category": lambda: pd.Categorical(random.integers(0, 3, n)),
        "mixed": lambda: np.array([1, "x", 2.5], dtype=object)[random.integers(0, 3, n)],
        "day": lambda: pd.Timestamp("2020") + pd.to_timedelta(random.integers(0, 9, n), "D"),
    }
    names = random.choice(list(kinds), random.integers(1, 5), replace=False)
    table = pd.DataFrame({str(name): kinds[name]() for name in names})
    return table.mask(random.random(table.shape) < random.choice([0, 0.1, 0.6])).assign(y=y)


def odd_options(random, table):
    choices = {
        "model": ["c45", "multivariate", "discretized", "logistic", "forest", "network"],
        "scale": ["minmax", "robust", "uniform", "normal"],
        "pca": [1, 9, 0.5],
        "holdout": [0.01, 0.5, 0.99],
        "balance": [True],
        "max_rules": [1, 2],
        "max_columns": [1],
        **{option: list(table)[:-1] for option in ("pin", "nominal", "group", "use", "ignore")},
    }
    return {
        option: values[random.integers(len(values))]
        for option, values in choices.items()
        if random.random() < 0.2
    }


@pytest.mark.parametrize("seed", range(25))
def test_a_study_of_an_odd_table(seed, tmp_path):
    random = np.random.default_rng(seed)
    table = odd_table(random)
    try:
        study = gs.run_study(table, trees=10, folds=2, n_jobs=1, **odd_options(random, table))
    except gs.InputError as error:
        refusal = str(error)
    else:
        refusal = None
        assert json.dumps(study.to_dict(), allow_nan=False)
        assert study.summary()
        study.model.save(tmp_path / "model.json")
        loaded = gs.load_model(tmp_path / "model.json")
        assert np.allclose(loaded.predict_proba(table).sum(axis=1), 1)
    assert refusal is None or "--" in refusal  # it names the option that cures it
