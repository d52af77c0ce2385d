import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.tables import mixed_table

NUMBERS = ["H2", "CH4", "tan"]


def saved(name, frame):
    frame.to_csv(name, index=False, encoding="utf-8")
    return frame


def gases(seed=0):
    X, y = mixed_table(60, seed, missing=0)
    return X[NUMBERS].assign(fault=y)


def output(result):
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout))


def test_applies_what_was_fitted_on_another_table(gridsift):
    train = saved("train.csv", gases())
    new = saved("new.csv", gases(1).assign(site="北")[["tan", "fault", "site", "CH4", "H2"]])
    result = gridsift("transform", "train.csv", "--pca", 2, "--apply", "new.csv")
    table = output(result)
    peer = make_pipeline(StandardScaler(), PCA(2)).fit(train[NUMBERS])
    assert list(table) == ["site", "PC1", "PC2", "fault"]
    assert table[["PC1", "PC2"]].to_numpy() == pytest.approx(peer.transform(new[NUMBERS]))
    assert table.fault.tolist() == new.fault.tolist()
    assert "The last column, 'fault', is taken as the target" in result.stderr
    assert f"PC1 ({peer[1].explained_variance_ratio_[0]:.1%} of the variance)" in result.stderr


@pytest.mark.parametrize("scale", ["standard", "minmax", "robust", "uniform", "normal"])
def test_one_row_alone_transforms_as_in_a_batch(gridsift, scale):
    Path("all.csv").write_text("C2H2,kV,y\n" + "0,110,a\n" * 7 + "1,110,b\n2,110,b\n3,110,b\n")
    Path("one.csv").write_text("kv,c2h2\n110,0\n")
    result = gridsift("transform", "all.csv", "--scale", scale)
    alone = output(gridsift("transform", "all.csv", "--scale", scale, "--apply", "one.csv"))
    assert (output(result)[["C2H2", "kV"]][:7] == alone.iloc[0]).all(axis=None)
    assert "Constant or empty, and so of no use: 'kV'" in result.stderr


def test_names_and_row_numbers_stay_out_of_the_components(gridsift):
    plain = saved("plain.csv", gases())
    labels = pd.DataFrame({"no": range(1, 61), "unit": [f"T{n:03}" for n in range(60)]})
    saved("named.csv", labels.assign(day="2024-03-01").join(plain))
    named = output(gridsift("transform", "named.csv", "--pca", "100%"))
    assert named.iloc[:, 3:].equals(output(gridsift("transform", "plain.csv", "--pca", 3)))
    assert named[["no", "unit"]].equals(labels)
    assert "no" not in output(gridsift("transform", "named.csv", "--pca", 2, "--use", "no"))


def test_labels_gaps_and_a_table_with_no_target(gridsift):
    Path("t.csv").write_text("id,cooling,x\n007,ON,1\n008,OF,\n009,ON,3\n")
    result = gridsift("transform", "t.csv", "--no-target", "--ignore", "id", "--scale", "minmax")
    assert result.stdout.splitlines()[::2] == ["id,cooling=OF,cooling=ON,x", "008,1.0,0.0,0.5"]
    assert "Missing cells (1) in 'x'" in result.stderr


def test_a_wild_row_is_named_by_its_line_and_both_cures_work(gridsift):
    table = gases()
    table.loc[9, NUMBERS] = [1e6, 1e5, 90]
    saved("t.csv", table)
    assert "of its variance to row 11." in gridsift("transform", "t.csv", "--pca", 1).stderr
    for scale in ("robust", "normal"):
        assert "owes" not in gridsift("transform", "t.csv", "--pca", 1, "--scale", scale).stderr


def test_writes_a_file_and_never_over_one(gridsift):
    saved("t.csv", gases())
    assert gridsift("transform", "t.csv", "--out", "结果.csv", "--quiet").output == ""
    assert np.allclose(pd.read_csv("结果.csv", encoding="utf-8-sig")[NUMBERS].mean(), 0)
    assert gridsift("transform", "t.csv", "--out", "结果.csv").exit_code == 2
    assert gridsift("transform", "t.csv", "--out", "t.csv", "--overwrite").exit_code == 2


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--pca", "4"], "only 3 components"),
        (["--pca", "0"], "neither a count"),
        (["--pca", "two"], "neither a count"),
        (["--target", "falt"], "Did you mean 'fault'"),
        (["--target", "fault", "--no-target"], "not both"),
        (["--apply", "short.csv"], "short.csv has no column 'CH4'"),
        (["--apply", "absent.csv"], "no such file"),
        (["--apply", "clash.csv", "--pca", "1"], "two columns named 'PC1'"),
        (["--ignore", "H2", "--ignore", "CH4", "--ignore", "tan"], "no column left"),
    ],
)
def test_mistakes_are_named(gridsift, words, complaint):
    table = saved("t.csv", gases())
    saved("short.csv", table.drop(columns="CH4"))
    saved("clash.csv", table.assign(PC1=1))
    result = gridsift("transform", "t.csv", "--out", "out.csv", *words)
    assert result.exit_code == 2
    assert complaint in result.stderr
    assert not Path("out.csv").exists()
