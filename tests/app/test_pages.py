"""Forms and pages, without a browser."""

import json
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gridsift.app.commands import in_both_languages
from gridsift.app.forms import Form, option_words
from gridsift.app.runs import Note, Order, Run
from gridsift.app.workspace import Workspace
from gridsift.cli.relay import command_line_front
from gridsift.study.settings import described_settings

STUDY = command_line_front().options["study"]


def settled(client, address):
    """The page once it no longer waits for a command."""
    while 'id="progress"' in (page := client.get(address, follow_redirects=True).text):
        time.sleep(0.1)
    return page


def bring(root, frame):
    (root / "data/table-1").mkdir(parents=True)
    frame.to_csv(root / "data/table-1/t.csv", index=False)


def test_a_form_becomes_the_words_of_its_command():
    values = {
        "target": " class",
        "role:-x": "ignore",
        "role:a,b": "pin",
        "role:c": "seed",
        "weight:>=85": "2",
        "missing": "N/A，--",
        "band": "0, 5M",
        "balance": "on",
        "out": "elsewhere",
        "cluster": "elsewhere",
    }
    assert option_words(STUDY, values) == [
        *("--target", " class", "--ignore=-x", "--pin", "a,b", "--balance", "--weight", ">=85=2"),
        *("--missing", "N/A", "--missing=--", "--band", "0", "5M"),
    ]


@pytest.mark.parametrize(
    ("message", "values", "field"),
    [
        ("Give --folds or --holdout, not both.", {"holdout": "0.3"}, "holdout"),
        ("Name it with --target. Or cut it, as with --grades 1,2.", {}, "target"),
        ("A study's option is wrong: Expected `float` >= 1e-06 - at `weight[...]`.", {}, "weight"),
        ("t.csv has no column 'fault'.", {"seed": "1", "target": "fault"}, "target"),
        ("t.csv has no rows.", {}, None),
    ],
)
def test_a_message_finds_its_field(message, values, field):
    assert Form(STUDY, values, in_both_languages(message)).faulty == field


def test_a_wide_table_has_a_small_page_with_every_setting(client, root):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 1000))).add_prefix("x")
    bring(root, frame.assign(fault=["a", "b"] * 6, score=frame["x0"]))
    page = settled(client, "/data/table-1?find=x99&role:x5=ignore")
    assert len(page) < 100_000
    assert '<option value="fault" selected>' in page  # the last column holds no classes
    assert 'name="role:x999"' in page
    assert '<input type="hidden" name="role:x5" value="ignore">' in page
    offered = set(
        re.findall(
            r'(?:name|value)="([a-z-]+)[":]', page + settled(client, "/data/table-1?target=score")
        )
    )
    settings = {setting.name.replace("_", "-") for setting in described_settings()}
    assert settings - offered == {"by"}  # which is for recordings


def test_a_score_is_optimistic_on_rows_that_the_model_or_its_editor_has_seen(root):
    workspace, runs = Workspace(root), []
    tables = {name: workspace.keep_file("table", f"{name}.csv", b"").id for name in "abc"}

    def is_optimistic(name, table, parent="", rules="", command="evaluate"):
        order = Order(words=[], inputs=[], data=tables[table], page="", parent=parent, rules=rules)
        runs.append(Run(name, command, workspace, Note(order, "", "en", len(runs), "done")))
        return runs[-1].is_optimistic(runs)

    assert not is_optimistic("study", "a", command="study")
    assert is_optimistic("on its own rows", "a", "study")
    assert not is_optimistic("on new rows", "b", "study")
    assert is_optimistic("edited after that", "b", "study", "rules-1")
    assert not is_optimistic("edited", "c", "study", "rules-1")
    assert is_optimistic("the edited model on the study's rows", "a", "edited")


def test_a_check_is_optimistic_where_the_model_knows_its_rows_in_another_file(client, root):
    numbers = {"accuracy": 1, "balanced_accuracy": 1, "interval": [0, 1], "confusion": []}
    for name, kind in (("copied", "training_rows"), ("new", "unknown_class")):
        (root / name).mkdir()
        (root / name / "report.html").touch()
        result = {
            "rows": 9,
            "target": "y",
            "classes": {},
            "findings": [{"kind": kind, "message": ""}],
        }
        (root / name / "evaluation.json").write_text(json.dumps(result | numbers))
    assert 'id="optimistic"' in client.get("/runs/copied").text
    assert 'id="optimistic"' not in client.get("/runs/new").text
    assert client.get("/").text.count("Optimistic") == 1


def test_new_data_does_not_inherit_the_runs_and_decisions_of_deleted_data(root):
    old = Workspace(root).keep_file("grid", "north.xml", b"1")
    shutil.rmtree(root / "data" / old.id)
    assert Workspace(root).keep_file("grid", "south.xml", b"2").id != old.id


def test_a_copy_can_be_deleted_unless_a_run_has_read_it(client, root):
    bench = client.application.extensions["gridsift"]
    used, wrong = (bench.workspace.keep_file("table", name, b"") for name in ("a.csv", "b.csv"))
    for name, data, state in (("study-1", used, "done"), ("study-2", wrong, "failed")):
        order = Order(words=["study"], inputs=[data.path], data=data.id, page="")
        note = Note(order, "", "en", 0, state)
        bench.workspace.write_note(bench.workspace.notes / f"runs/{name}.json", note)
    (root / "study-1").mkdir()
    assert re.findall(r'"/delete/(.*?)"', client.get("/").text) == [wrong.id]
    for data in (used, wrong, wrong):
        assert client.post(f"/delete/{data.id}").location == "/"
    assert [path.name for path in (root / "data").iterdir()] == [used.id]
    assert [run.name for run in bench.runs.all()] == ["study-1"]


def test_many_answers_go_to_excel_as_csv(client, root, monkeypatch):
    workspace = client.application.extensions["gridsift"].workspace
    note = Note(Order(words=["predict"], inputs=[], data="", page="/"), "", "en", 0, "done")
    workspace.write_note(workspace.notes / "runs/answers-1.json", note)
    (root / "answers-1").mkdir()
    (root / "answers-1/answers.csv").write_text("x,prediction\n1,a\n")

    def main_download():
        page = client.get("/runs/answers-1").text
        return re.search(r'"button primary"[^>]*href="(.*?)"', page)[1]

    assert main_download() == "/export/answers/answers-1"
    monkeypatch.setattr("gridsift.app.results._BYTES_TO_COUNT", 1)
    assert main_download() == "/download/answers-1?file=answers.csv"


def test_a_file_that_is_no_model_is_refused_at_once_with_a_way_on(client):
    data = client.application.extensions["gridsift"].workspace.keep_file("model", "m.json", b"{")
    page = settled(client, f"/data/{data.id}")
    assert re.search(r'id="error"[^>]*>m\.json', page)
    assert "Open another file" in page


def test_a_command_that_crashes_harms_nothing(client, root):
    bring(root, pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}))
    program = client.application.extensions["gridsift"].command_line.program
    program[1:] = ["-c", "raise SystemError('out of luck')"]
    run = client.post("/data/table-1", data={"seed": "3"}).location
    page = settled(client, run)
    assert "stopped unexpectedly (SystemError: out of luck)" in page
    assert 'value="3"' in page
    assert sorted(path.name for path in root.iterdir()) == [".gridsift-app", "data"]


@pytest.mark.parametrize(
    ("accepted", "word"),
    [
        ("zh-CN,en;q=0.5", "数据表"),
        ("de,zh-TW;q=0.8", "数据表"),
        ("fr", "A table"),
        ("en,zh;q=0.9", "A table"),
    ],
)
def test_the_language_follows_the_browser_until_it_is_switched(client, accepted, word):
    assert word in client.get("/", headers={"Accept-Language": accepted}).text
    assert client.get("/language/zh", headers={"Referer": "http://other.example/"}).location == "/"
    assert "数据表" in client.get("/", headers={"Accept-Language": accepted}).text


def test_the_first_page_needs_no_heavy_library(root):
    program = f"""
import sys, pathlib
from gridsift.app.server import create_app
from gridsift.cli.relay import command_line_front
app = create_app(pathlib.Path({str(root)!r}), command_line_front(), 80, "t")
assert app.test_client().get("/?token=t").status_code == 200
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    assert not {b"numpy", b"pandas", b"numba", b"matplotlib"} & set(loaded.split())


def test_a_taken_port_is_a_message(gridsift):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = gridsift("app", "--port", taken.getsockname()[1], "--no-browser")
    assert ran.exit_code == 2
    assert "Choose another --port" in ran.stderr


def test_a_folder_that_cannot_be_written_is_a_message(gridsift):
    Path("file").touch()
    ran = gridsift("app", "--port", 0, "--no-browser", "--dir", "file")
    assert ran.exit_code == 2
    assert "Choose another --dir" in ran.stderr
