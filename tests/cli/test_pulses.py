import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gridsift as gs
from gridsift.discharge.columns import FEATURES
from tests.cli.test_cluster import local_cluster
from tests.discharge.folders import write_folder, write_text


def test_a_folder_gives_its_table_settings_and_report(gridsift):
    write_folder("录波", each=2)
    ran = gridsift("pulses", "录波", "--rate", "1M", "--mains", 50, "--hold", "3us", "--out", "o")
    table = pd.read_csv("o/pulses.csv")
    assert ran.stdout.startswith(f"{len(table)} pulses in 4 recordings")
    assert list(table.columns[:19]) == ["recording", *FEATURES]
    assert (table["recording"].str.split("/").str[0] == table.iloc[:, -1]).all()
    assert (set(table["phase_reference"]), table["pC"].count()) == ({"relative"}, 0)

    alone = gs.extract_pulses(gs.read_recording("录波/corona/1.npy", rate=1e6), mains=50, hold=3e-6)
    same = table[table["recording"] == "corona/1.npy"]
    np.testing.assert_allclose(same[list(FEATURES)], alone[list(FEATURES)], rtol=1e-12)
    stored = json.loads(Path("o/settings.json").read_bytes())
    assert (stored["sample_rates"], stored["settings"]["hold"]) == ([1e6], 3e-6)
    assert Path("o/report.html").is_file()
    assert gridsift("pulses", "录波", "--rate", 1e6, "--out", "o").exit_code == 2


def test_the_command_says_which_channels_it_took(gridsift):
    write_text("a.csv", "corona")
    ran = gridsift("pulses", "a.csv", "--impedance", "50ohm", "--lang", "zh")
    table = pd.read_csv("gridsift-pulses/pulses.csv")
    assert ("使用通道“CH2”" in ran.stderr, "个脉冲" in ran.stdout) == (True, True)
    assert abs(table["phase_angle"].median() - 270) < 20
    assert ("class" in table, table["pC"].notna().all()) == (False, True)


def test_one_bad_file_is_named_and_costs_nothing_else(gridsift):
    write_folder("d", ["corona"], each=2)
    Path("d/corona/cut.npy").write_bytes(Path("d/corona/0.npy").read_bytes()[:999])
    Path("d/corona/empty.txt").touch()
    ran = gridsift("pulses", "d", "--rate", 1e6, "--out", "o", "--quiet")
    assert ran.exit_code == 0
    assert "corona/cut.npy is damaged" in ran.stderr
    assert "corona/empty.txt is empty" in ran.stderr
    assert set(pd.read_csv("o/pulses.csv")["recording"]) == {"corona/0.npy", "corona/1.npy"}


def test_no_pulses_is_said_plainly(gridsift):
    np.save("calm.npy", np.random.default_rng(0).normal(size=5000))
    ran = gridsift("pulses", "calm.npy", "--rate", 1e6, "--out", "o", "--quiet")
    assert (ran.exit_code, ran.stderr.startswith("No pulses in 'calm.npy'")) == (0, True)
    assert pd.read_csv("o/pulses.csv").empty


@pytest.mark.parametrize(
    ("words", "cure"),
    [((), "--rate"), (("--rate", "fast"), "250e6"), (("--rate", "250m"), "250e6")],
)
def test_a_mistake_takes_two_lines_and_writes_nothing(gridsift, words, cure):
    write_folder("d", each=2)
    ran = gridsift("pulses", "d", "--quiet", *words)
    assert (ran.exit_code, cure in ran.stderr, os.listdir()) == (2, True, ["d"])  # noqa: PTH208
    assert len(ran.stderr.splitlines()) == 2


def test_workers_that_cannot_see_the_files_give_the_same_pulses(gridsift, tmp_path):
    distributed = pytest.importorskip("distributed")
    write_folder("d")
    write_text("d/corona/text.csv", "corona")
    Path("d/corona/bad.npy").write_bytes(b"?")
    Path("elsewhere").mkdir()
    words = "pulses", "d", "--rate", 1e6, "--quiet", "--out"
    here = gridsift(*words, "here", "--jobs", 1)
    with local_cluster(2) as cluster, distributed.Client(cluster) as client:
        client.run(os.chdir, tmp_path / "elsewhere")  # where the relative path leads nowhere
        there = gridsift(*words, "there", "--cluster", cluster.scheduler_address)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert Path("here/pulses.csv").read_bytes() == Path("there/pulses.csv").read_bytes()
    assert "corona/bad.npy" in here.stderr
    assert here.stderr == there.stderr


def test_a_long_record_is_not_held_in_memory(tmp_path):
    pytest.importorskip("resource")
    record = np.lib.format.open_memmap(tmp_path / "long.npy", "w+", "f8", (60_000_000,))
    record[50_000_000:50_000_005] = [0.01, 3, 9, 3, 0.01]  # the rest takes no room on the disk
    record.flush()
    program = (
        "import resource, sys, gridsift as gs, numpy as np;"
        "peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss;"
        "gs.extract_pulses(gs.Recording(np.exp(-np.arange(-50.0, 50) ** 2), 1)); before = peak();"
        "print(*gs.extract_pulses(gs.read_recording(sys.argv[1], rate=1e8)).pd_location,"
        "      peak() < 1.5 * before)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path / "long.npy"])
    assert printed.split() == [b"50000002", b"True"]


def test_a_tables_options_are_not_passed_over_in_silence_with_recordings(gridsift):
    write_folder("r", each=1)
    Path("rules.txt").write_text("IF T > 0 THEN corona\nELSE internal\n")
    common = "r", "--rate", "1M", "--sheet", "s", "--jobs", 1, "--quiet"
    for words, named in (
        (("predict", "rules.txt", *common, "--column", "T=t"), "--column, --sheet"),
        (("evaluate", "rules.txt", *common, "--target", "y"), "--target, --sheet"),
        (("study", *common, "--ignore", "no such column"), "--sheet"),
    ):
        assert f"do nothing to recordings: {named}." in gridsift(*words).stderr


def test_verdicts_that_exist_are_refused_before_any_recording_is_read(gridsift):
    Path("rules.txt").write_text("IF T > 0 THEN corona\nELSE internal\n")
    Path("x-verdicts.csv").write_text("mine")
    Path("broken.npy").touch()
    ran = gridsift("predict", "rules.txt", "broken.npy", "--out", "x.csv")
    assert (ran.exit_code, "x-verdicts.csv exists" in ran.stderr) == (2, True)
