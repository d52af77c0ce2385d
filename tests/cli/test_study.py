"""``study``, ``predict`` and ``rules`` as a user runs them."""

import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import gridsift as gs
from gridsift.cli.main import COMMANDS, main
from gridsift.cli.study import study as study_command
from tests.tables import known_truth, mixed_table

QUICK = "--trees", "40", "--holdout", "0.3"
GRIDSIFT = [sys.executable, "-m", "gridsift"]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with ``gases.csv`` and its study in ``out``."""
    folder = tmp_path_factory.mktemp("home")
    X, y = mixed_table(300, missing=0.02)
    X.assign(fault=y).to_csv(folder / "gases.csv", index=False)
    words = ["study", str(folder / "gases.csv"), "--out", str(folder / "out"), "--model", "c45"]
    ran = CliRunner().invoke(main, [*words, "--pin", "COOLING", "--pin", "h2", *QUICK])
    assert "The target is the last column, 'fault'" in ran.stderr
    assert "accuracy" in ran.stdout
    return folder


def table_of(ran):
    assert ran.exit_code == 0, ran.stderr
    return pd.read_csv(io.StringIO(ran.stdout), dtype=str, keep_default_na=False)


def test_a_study_writes_its_files(home):
    names = {path.name for path in (home / "out").iterdir()}
    assert {"report.html", "study.json", "model.json", "rules.txt", "figures"} <= names
    found = json.loads((home / "out" / "study.json").read_bytes())
    assert (found["format"], found["rows"], found["target"], found["group"]) == (
        1,
        300,
        "fault",
        None,
    )
    assert (
        found["columns"][0].items() >= {"name": "H2", "kind": "numeric", "left_out": None}.items()
    )
    assert set(found["rankings"]) == {"l1", "sequential", "forest"}
    assert {"H2", "cooling"} <= set(found["selected"])
    low, high = found["scores"]["c45"]["interval"]
    assert low < found["scores"]["c45"]["accuracy"] < high
    lines = (home / "gases.csv").read_text(encoding="utf-8").splitlines()
    assert all(lines[wrong["row"] - 1].endswith(wrong["actual"]) for wrong in found["mistakes"])


def test_predict_keeps_the_table_as_typed_and_answers_as_python_does(gridsift, home):
    table = gs.read_table(home / "gases.csv")
    other = table.iloc[:, ::-1].rename(columns=str.upper).assign(id="007", note="=1+1")
    other.to_csv("new.csv", index=False, sep=";", decimal=",", encoding="utf-16")
    answers = table_of(gridsift("predict", home / "out" / "model.json", "new.csv"))
    assert list(answers)[-6:] == ["id", "input_note", "prediction", "probability", "note", "rule"]
    assert set(answers.id + answers.input_note) == {"007'=1+1"}
    model = gs.load_model(home / "out" / "model.json")
    assert answers.prediction.tolist() == model.predict(table).tolist()


def test_predict_withholds_below_the_threshold(gridsift, home):
    model = home / "out" / "model.json"
    answers = table_of(gridsift("predict", model, home / "gases.csv", "--threshold", 0.8))
    withheld = answers.probability.astype(float) < 0.8
    assert 0 < withheld.sum() < len(answers)
    assert (answers.prediction == "").equals(withheld)
    assert answers.note.str.contains("below the threshold").equals(withheld)


def test_classes_typed_as_numbers_come_back_as_they_are_read(gridsift):
    for labels in [1, 2], ["001", "002"]:
        pd.DataFrame({"x": [0.5, 7.5] * 20, "y": labels * 20}).to_csv("t.csv", index=False)
        assert gridsift("study", "t.csv", "--out", "out", "--overwrite", *QUICK).exit_code == 0
        assert (
            gs.load_model("out/model.json").predict(gs.read_table("t.csv")).tolist() == labels * 20
        )


def test_rules_prints_each_format(gridsift, home):
    model = home / "out" / "model.json"
    text = gridsift("rules", model).stdout
    assert text == (home / "out" / "rules.txt").read_text(encoding="utf-8")
    assert len(table_of(gridsift("rules", model, "--format", "csv"))) == text.count("\n")
    for form, start in {"python": '"""Rules', "sql": "CASE", "c": "/* Rules"}.items():
        gridsift("rules", model, "--format", form, "--out", form)
        assert Path(form).read_bytes() == gridsift("rules", model, "--format", form).stdout_bytes
        assert Path(form).read_text(encoding="utf-8").startswith(start)


def test_a_model_that_is_no_tree_has_no_rules(gridsift, home):
    gridsift("study", home / "gases.csv", "--model", "logistic", *QUICK)
    assert not Path("gridsift-study/rules.txt").exists()
    ran = gridsift("rules", "gridsift-study/model.json")
    assert (ran.exit_code, "is no tree" in ran.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("study none.csv", "no such file"),
        ("study ~/gases.csv --target falt", "Did you mean 'fault'"),
        ("study ~/gases.csv --target tan", "continuous"),
        ("study ~/gases.csv --model svm", "'svm' is not one of"),
        ("study ~/gases.csv --folds 3 --holdout 0.2", "not both"),
        ("study ~/gases.csv --rate 5M", "--rate does not apply"),
        ("study ~/gases.csv --out ~/out", "--overwrite"),
        ("study ~/gases.csv --out ~/gases.csv --overwrite", "is a file"),
        ("predict ~/gases.csv ~/gases.csv", "is not a gridsift model"),
        ("predict ~/out/study.json ~/gases.csv", "is not a gridsift model"),
        ("predict ~/out ~/gases.csv", "is a folder"),
        ("predict ~/out/model.json few.csv", "has no column"),
        ("predict ~/out/model.json ~/gases.csv --out ~/gases.csv --overwrite", "is an input"),
        ("rules none.json", "does not exist"),
    ],
)
def test_a_mistake_gets_a_short_message_and_writes_nothing(gridsift, home, words, cause):
    Path("few.csv").write_text("H2,other\n1,2\n")
    ran = gridsift(*(word.replace("~", str(home)) for word in words.split()), "--quiet")
    assert (ran.exit_code, ran.stdout) == (2, "")
    assert cause in ran.stderr
    assert len(ran.stderr.splitlines()) <= 2
    assert [path.name for path in Path().iterdir()] == ["few.csv"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example(gridsift, command):
    assert f"Example: gridsift {command}" in gridsift(command, "--help").stdout


def imported_by(*words):
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", *GRIDSIFT[1:], *words], capture_output=True, check=True
    )
    return {line.split(b"|")[-1].strip().decode() for line in ran.stderr.splitlines()}


def test_help_and_predict_start_without_the_heavy_libraries(home):
    assert not imported_by("--help") & {"numpy", "pandas", "rich"}
    loaded = imported_by("predict", home / "out" / "model.json", home / "gases.csv")
    assert not loaded & {"sklearn", "scipy", "numba", "matplotlib"}


@pytest.mark.parametrize(("encoding", "written"), [("gbk", "gbk"), ("ascii", "utf-8")])
def test_a_narrow_console_and_a_chinese_folder(home, tmp_path, encoding, written):
    out = tmp_path / "试验 报告"
    command = [*GRIDSIFT, "study", home / "gases.csv", "--lang", "zh", "--out", out, *QUICK]
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": encoding}
    ran = subprocess.run(command, capture_output=True, env=environment, check=True)
    assert "准确率".encode(written) in ran.stdout
    assert "电晕" in (out / "report.html").read_text(encoding="utf-8")


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_stops_a_study_and_leaves_nothing(tmp_path):
    known_truth(0, 20_000).to_csv(tmp_path / "t.csv", index=False)
    command = [*GRIDSIFT, "study", "t.csv", "--trees", "100000"]  # hours of work
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            process.stderr.readline()
            time.sleep(2)
            process.send_signal(signal.SIGINT)
            _, said = process.communicate(timeout=60)
        finally:
            process.kill()
    assert b"Aborted" in said
    assert b"Traceback" not in said
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


@pytest.mark.parametrize("typed", ["30,60,85", "30 60 85", " 30，60；85 ", "30; 60、85"])
def test_limits_may_be_parted_by_any_usual_sign(typed):
    option = next(each for each in study_command.params if each.name == "grades")
    assert option.callback(None, option, typed) == [30, 60, 85]
