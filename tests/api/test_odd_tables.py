"""Small tables of every awkward kind, each with the result or the refusal that it must give."""

import json

import numpy as np
import pandas as pd
import pytest

import gridsift as gs


def odd_table(names, n=72, gaps=0.0):
    """Three classes. The columns down to ``category`` tell them, and the others are noise."""
    random = np.random.default_rng(0)
    y = random.permutation(np.arange(n) % 3)
    columns = {
        "normal": random.normal(size=n) + 8 * y,
        "tiny": (random.random(n) + 2 * y) * 1e-15,
        "offset": 1e12 + random.random(n) + 2 * y,
        "huge": random.lognormal(40 * y, 3),
        "words": np.array(["a", "b", "<c>"])[y],
        "mixed": np.array([1, "x", 2.5], dtype=object)[y],
        "category": pd.Categorical(y),
        "noise": random.normal(size=n),
        "zeros": (random.random(n) < 0.1) * 1.0,
        "truth": random.random(n) < 0.5,
        "once": np.where(np.arange(n) == 0, 5.0, np.nan),
        "empty": np.full(n, np.nan),
        "day": pd.Timestamp("2020") + pd.to_timedelta(random.integers(0, 9, n), "D"),
    }
    table = pd.DataFrame({name: columns[name] for name in names.split()})
    return table.mask(random.random(table.shape) < gaps).assign(y=y)


def studied(table, folder, **options):
    """The study's data, once its summary and its saved model are known to work."""
    study = gs.run_study(table, trees=10, folds=2, n_jobs=1, **options)
    assert "y" in study.summary()
    study.model.save(folder / "model.json")
    chances = gs.load_model(folder / "model.json").predict_proba(table)
    assert np.allclose(chances.sum(axis=1), 1)
    return json.loads(json.dumps(study.to_dict(), allow_nan=False))


@pytest.mark.parametrize(
    ("names", "gaps", "options"),
    [
        ("tiny zeros day", 0, {}),
        ("tiny once", 0.1, {"model": "logistic", "scale": "minmax"}),
        ("offset truth", 0, {"model": "multivariate"}),
        ("offset empty", 0.1, {"model": "discretized", "max_columns": 1}),
        ("huge zeros", 0, {"model": "network", "scale": "normal"}),
        ("huge day", 0.1, {"model": "forest", "balance": True}),
        ("words noise", 0.1, {"model": "c45", "holdout": 0.5}),
        ("mixed once", 0, {"model": "logistic", "pca": 9}),
        ("category truth", 0.1, {"nominal": "truth"}),
        ("normal words", 0, {"ignore": "words", "scale": "robust", "pca": 0.5}),
    ],
)
def test_the_one_column_that_tells_is_found(names, gaps, options, tmp_path):
    found = studied(odd_table(names, gaps=gaps), tmp_path, **options)
    assert found["selected"] == names.split()[:1]
    assert found["scores"][found["model"]]["accuracy"] > 0.95 - 1.5 * gaps


@pytest.mark.parametrize(
    ("names", "n", "gaps", "options", "left_out"),
    [
        ("once", 36, 0, {"ignore": "once"}, {"once": "ignored"}),
        ("empty day", 36, 0, {"pca": 1, "balance": True}, {"empty": "empty", "day": "date"}),
        ("zeros truth", 72, 0.6, {"model": "discretized", "max_rules": 1}, {}),
        ("words", 12, 0, {"group": "words", "pca": 0.5}, {"words": "group"}),
        ("noise", 6, 0, {"scale": "uniform"}, {}),
    ],
)
def test_where_nothing_tells_the_guess_is_saved(names, n, gaps, options, left_out, tmp_path):
    found = studied(odd_table(names, n, gaps), tmp_path, **options)
    assert (found["method"], found["selected"]) == ("majority", [])
    assert "no_signal" in [finding["kind"] for finding in found["findings"]]
    assert {c["name"]: c["left_out"] for c in found["columns"] if c["left_out"]} == left_out


@pytest.mark.parametrize(
    ("names", "n", "options"),
    [
        ("zeros", 36, {"nominal": "zeros", "pca": 0.5}),
        ("once mixed", 12, {"model": "discretized", "max_rules": 2, "max_columns": 1}),
        ("noise", 6, {"balance": True}),
        ("noise", 72, {"holdout": 0.01}),
        ("noise", 72, {"holdout": 0.99}),
    ],
)
def test_a_pinned_column_is_used_but_claims_no_skill(names, n, options, tmp_path):
    pinned = names.split()[0]
    found = studied(odd_table(names, n, gaps=0.1), tmp_path, pin=pinned, **options)
    assert found["selected"] == [pinned]
    assert "no_signal" in [finding["kind"] for finding in found["findings"]]


@pytest.mark.parametrize(
    ("n", "options", "refusal"),
    [
        (36, {"model": "logistic", "max_rules": 1}, "has no rules. Drop --max-rules or --model"),
        (3, {}, "has only 3 rows, with 3 classes in 'y'"),
        (2, {"holdout": 0.5}, "has only 2 rows, with 2 classes in 'y'"),
    ],
)
def test_refusals(n, options, refusal):
    with pytest.raises(gs.InputError, match=refusal):
        gs.run_study(odd_table("normal words", n), n_jobs=1, **options)
