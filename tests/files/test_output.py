import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gridsift.core.errors import InputError
from gridsift.files.output import RECORD, check_destination, new_file, new_folder

OUT = Path("试验 报告")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(out, files, job="gridsift-study", fault=None, **options):
    with new_folder(out, job, **options) as folder:
        for name, text in files.items():
            (folder.staging / name).parent.mkdir(exist_ok=True)
            (folder.staging / name).write_text(text)
        if fault:
            raise fault
    return folder.path


def save_file(out, text, fault=None, **options):
    with new_file(out, **options) as file:
        file.write_text(text)
        if fault:
            raise fault


def contents(folder):
    files = (file for file in Path(folder).rglob("*") if file.is_file() and file.name != RECORD)
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_the_default_folder_takes_a_fresh_name():
    names = [save(None, {"a": str(i)}).name for i in range(3)]
    assert names == ["gridsift-study", "gridsift-study-2", "gridsift-study-3"]
    assert contents("gridsift-study") == {"a": "0"}


@pytest.mark.parametrize("out", [Path(), Path("new/parents/out")])
def test_places(out):
    save(out, {"figures/a.svg": "1"})
    assert contents(out) == {"figures/a.svg": "1"}


def test_what_exists_needs_overwrite():
    save(OUT, {"a": "1"})
    with pytest.raises(InputError, match="--overwrite"):
        save(OUT, {"a": "2"})
    with pytest.raises(InputError, match="--overwrite"):
        save_file(OUT / "a", "2")
    assert contents(OUT) == {"a": "1"}
    save_file(OUT / "a", "2", overwrite=True)
    assert contents(OUT) == {"a": "2"}


@pytest.mark.parametrize(
    ("out", "folder"), [("f", True), ("f/a", True), ("f/a", False), (".", False)]
)
def test_the_wrong_kind_of_place(out, folder):
    Path("f").write_text("mine")
    with pytest.raises(InputError, match="file"):
        check_destination(Path(out), overwrite=True, folder=folder)


def test_overwrite_replaces_only_the_same_jobs_files():
    save(OUT, {"model.json": "1", "rules.txt": "1", "figures/old.svg": "1"})
    save(OUT, {"pulses.csv": "1"}, job="gridsift-pulses", overwrite=True)
    (OUT / "figures/photo.svg").write_text("mine")
    save(OUT, {"model.json": "2"}, overwrite=True)
    assert contents(OUT) == {"model.json": "2", "pulses.csv": "1", "figures/photo.svg": "mine"}


def test_overwrite_keeps_what_the_user_wrote_or_corrected():
    save(OUT, {"schemes.csv": "1", "rules.txt": "1"})
    for name in ["schemes.csv", "rules.txt", "report.html"]:
        (OUT / name).write_text("mine")
    save(OUT, {"schemes.csv": "2", "report.html": "2"}, overwrite=True)
    kept = dict.fromkeys(["schemes-kept.csv", "report-kept.html", "rules.txt"], "mine")
    assert contents(OUT) == {"schemes.csv": "2", "report.html": "2", **kept}


def test_an_input_is_never_replaced_or_removed():
    save(OUT, {"a.csv": "1"})
    os.link(OUT / "a.csv", "link.csv")
    for inputs in ([OUT / "a.csv"], [Path("link.csv")], [OUT]):
        with pytest.raises(InputError, match="is an input"):
            save_file(OUT / "a.csv", "2", overwrite=True, inputs=inputs)
    with pytest.raises(InputError, match="is an input"):
        save(OUT, {"a.csv": "2"}, overwrite=True, inputs=[OUT / "a.csv"])
    save(OUT, {"b.csv": "2"}, overwrite=True, inputs=[OUT / "a.csv"])
    assert contents(OUT) == {"a.csv": "1", "b.csv": "2"}


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), InputError)],
)
def test_a_fault_leaves_everything_as_it_was(fault, raised):
    save(OUT, {"a": "1"})
    before = set(Path().rglob("*"))
    for out in [OUT, Path("new/out"), None]:
        with pytest.raises(raised):
            save(out, {"a": "2"}, fault=fault, overwrite=True)
    with pytest.raises(raised):
        save_file(OUT / "a", "2", fault=fault, overwrite=True)
    assert set(Path().rglob("*")) == before
    assert contents(OUT) == {"a": "1"}


@pytest.mark.parametrize("failing", range(6))
def test_a_file_that_cannot_move_undoes_all_moves(monkeypatch, failing):
    save(OUT, {"a": "1", "b": "1"})
    rename, moves = Path.rename, {}

    def locked(source, destination):
        if moves.setdefault((source, destination), len(moves)) == failing:
            raise PermissionError(errno.EACCES, "In use by another program", str(source))
        return rename(source, destination)

    monkeypatch.setattr(Path, "rename", locked)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with pytest.raises(InputError, match="In use"):
        save(OUT, {"a": "2", "b": "2"}, overwrite=True)
    assert contents(OUT) == {"a": "1", "b": "1"}


@pytest.mark.parametrize("way", ["rename", "replace"])
def test_a_result_waits_for_a_virus_scanner(monkeypatch, way):
    move, holds = getattr(Path, way), [PermissionError]

    def held_once(source, destination):
        if holds:
            raise holds.pop()
        return move(source, destination)

    monkeypatch.setattr(Path, way, held_once)
    save(OUT, {"a": "1"})
    save_file(OUT / "b", "2")
    assert (contents(OUT), holds) == ({"a": "1", "b": "2"}, [])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_killed_run_leaves_earlier_results_whole(name):
    save(Path("out"), {"a": "1"})
    code = f"""
import os, pathlib
from gridsift.files.output import new_folder
with new_folder(pathlib.Path("out"), "gridsift-study", overwrite=True) as folder:
    (folder.staging / "a").write_text("2")
    os.kill(os.getpid(), {int(getattr(signal, name))})
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode != 0
    assert Path("out/a").read_text() == "1"
    leftovers = list(Path("out").glob(".gridsift-partial-*"))
    assert len(leftovers) == (name == "SIGKILL")
    for leftover in leftovers:
        os.utime(leftover, (0, 0))
    save(Path("out"), {"a": "3"}, overwrite=True)
    assert contents("out") == {"a": "3"}
