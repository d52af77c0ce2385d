from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import gridsift as gs
from gridsift.discharge.readers.formats import is_recording
from tests.shared import SHARED, needs_shared

REAL = SHARED / "data" / "phase-resolved"


def read(path, **options):
    return gs.survey_pulses(path, n_jobs=1, **options).table


@pytest.mark.parametrize(
    ("header", "row", "volts"),
    [
        ("Phase (deg),Amplitude (mV),Count", "{phase},-20,3", 0.02),
        ("序号\t幅值/mV\t相位(°)\t放电次数", "{n}\t20\t{phase}\t3", 0.02),
        ("Phase,Amplitude,Count\n[deg],[mV],", "{phase},20,3", 0.02),
        ("n;Phase [°];Q [pC]", "3;{phase},0;12,5", 12.5),
        ("次数,相位/度,幅值（dBmV）", "3,{phase},-20", 1e-4),
    ],
)
def test_a_list_is_read_by_its_headers(tmp_path, header, row, volts):
    rows = [row.format(n=n, phase=phase) for n, phase in enumerate([10, 250, -90, 33])]
    (tmp_path / "a.csv").write_text("\n".join([header, *rows]), encoding="gbk")
    table = read(tmp_path / "a.csv")
    assert table["phase_angle"].tolist() == [10, 250, 270, 33]
    assert (table["count"].sum(), table["T"].count()) == (12, 0)
    np.testing.assert_allclose(table["peak_voltage"], volts)


@pytest.mark.parametrize(
    ("first", "fault"), [("10,n/a,3", "line 2"), ('10,"4,284",3', "thousands")]
)
def test_a_list_with_a_doubtful_cell_is_refused(tmp_path, first, fault):
    (tmp_path / "a.csv").write_text(
        f"相位,幅值,次数\n{first}\n" + "20,5,1\n" * 20, encoding="utf-8"
    )
    with pytest.raises(gs.InputError, match=fault):
        read(tmp_path / "a.csv", rate=1e6)


def test_a_list_may_be_empty_and_a_scope_may_name_a_channel_phase(tmp_path):
    (tmp_path / "a.csv").write_text("Phase,Amplitude\n", encoding="utf-8")
    assert read(tmp_path / "a.csv").empty
    table = np.c_[np.arange(99) * 1e-6, np.sin(np.arange(99) / 9), np.arange(99) % 2]
    np.savetxt(tmp_path / "b.csv", table, delimiter=",", header="Time,Phase (V),Amplitude (V)")
    assert gs.read_recording(tmp_path / "b.csv").rate == 1e6


@pytest.mark.parametrize("form", ["csv", "npy", "axes"])
def test_a_matrix_is_read_as_it_is_said_to_be(tmp_path, form):
    matrix, path = np.zeros((50, 36)), tmp_path / f"a.{form.replace('axes', 'txt')}"
    matrix[4, 26], matrix[9, 27] = 7, 2
    if form == "npy":
        np.save(path, matrix)
    elif form == "csv":
        np.savetxt(path, matrix, "%d", ",")
    else:
        header = ",".join(["周期", *(f"{10 * n + 5}" for n in range(36))])
        cells = np.c_[2 * np.arange(50) + 1, matrix]
        np.savetxt(path, cells, "%d", ",", header=header, comments="", encoding="utf-8")
    for options in ({}, {"rate": 1e6}):
        with pytest.raises(gs.InputError, match="--pattern prpd or --pattern prps"):
            read(path, **options)
    columns = ["phase_angle", "peak_voltage"]
    counted = read(path, pattern="prpd")[[*columns, "count"]]
    assert counted.to_numpy().tolist() == [[265, 9, 7], [275, 19, 2]]
    assert read(path, pattern="prps")[columns].to_numpy().tolist() == [[265, 7], [275, 2]]


@needs_shared
@pytest.mark.parametrize("options", [{}, {"rate": 1e6}])
def test_real_lists_and_matrices_are_no_waveforms(options):
    listed = read(REAL / "lists" / "corona.csv", **options)
    assert (len(listed), listed["peak_voltage"].max() < 0.2) == (2000, True)
    assert listed.loc[0, ["phase_angle", "polarity"]].tolist() == [258.4111, -1]
    path = REAL / "matrices" / "corona1_PRPD.csv"
    assert (
        read(path, **options)["count"].sum()
        == np.loadtxt(path, delimiter=",", usecols=range(64)).sum()
    )


def written(path, header, rows):
    path.write_text("\n".join([header, *rows]).strip(), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "rows",
    [
        ["10;4.284", "250;512"],
        ["10,5;4.284", "250,25;1.512"],
        ["10.5\t4,284", "250.25\t1,512"],
        ["10,4.284", "250,512"],
    ],
)
def test_thousands_are_not_taken_for_decimals(tmp_path, rows):
    header = next(mark for mark in ";\t," if mark in rows[0]).join(["Phase", "Q (pC)"])
    with pytest.raises(gs.InputError, match="thousands"):
        read(written(tmp_path / "a.csv", header, rows * 3))


@pytest.mark.parametrize("other", ["1.512", "0.512", "1.5", "0"])
def test_three_decimals_are_not_taken_for_thousands(tmp_path, other):
    path = written(tmp_path / "a.csv", "Phase;Q (pC)", ["10;4.284", f"250.5;{other}"] * 3)
    assert read(path)["peak_voltage"].max() == 4.284


@pytest.mark.parametrize("rate", [None, 1e6])
@pytest.mark.parametrize("timed", [False, True])
def test_a_list_without_names_is_not_taken_for_a_waveform(tmp_path, rate, timed):
    random = np.random.default_rng(0)
    columns = np.sort(random.random(500)), random.normal(270, 15, 500), random.lognormal(size=500)
    np.savetxt(tmp_path / "a.csv", np.c_[columns[not timed :]], "%.5f", ",")
    with pytest.raises(gs.InputError, match=r"may be a pulse list.*add a first line"):
        read(tmp_path / "a.csv", rate=rate)
    np.savetxt(tmp_path / "b.csv", random.integers(120, 136, (500, 2)), "%d", ",")
    assert gs.read_recording(tmp_path / "b.csv", rate=1e6).samples.shape == (1, 500)


def test_a_workbook_is_read_as_its_text_is(tmp_path):
    listed = pd.DataFrame(
        {"相位(°)": [10, 250.5, 33], "幅值(mV)": [4.28, 512, 7], "次数": [1, 2, 3]}
    )
    listed.to_csv(tmp_path / "a.csv", index=False)
    listed.to_excel(tmp_path / "a.xlsx", index=False, startrow=2)
    matrix = pd.DataFrame(np.random.default_rng(0).poisson(0.3, (20, 36)))
    matrix.to_csv(tmp_path / "b_PRPD.csv", index=False, header=False)
    matrix.to_excel(tmp_path / "b_PRPD.xlsx", index=False, header=False)
    for name in ("a", "b_PRPD"):
        text, sheet = (read(tmp_path / f"{name}.{end}").iloc[:, 1:] for end in ("csv", "xlsx"))
        pd.testing.assert_frame_equal(text, sheet)
    pd.DataFrame({"day": [1, 5, 2], "kV": [9, 3, 4]}).to_excel(tmp_path / "log.xlsx", index=False)
    found = gs.survey_pulses(tmp_path, n_jobs=1, rate=1e6)
    assert found.table["recording"].nunique() == 4
    assert any("log.xlsx holds no pulse list" in each.message.en for each in found.findings)


@pytest.mark.parametrize(
    ("names", "expected"),
    [(["Phase", "Amplitude"], True), (["phase_angle", "peak_voltage"], False), (["a", "b"], False)],
)
def test_a_workbook_is_a_recording_only_if_it_shows_so(tmp_path, names, expected):
    model = SimpleNamespace(extraction=None, columns=[1], column_names=["half_share"])
    pd.DataFrame([[10, 2], [250, 3]], columns=names).to_excel(tmp_path / "a.xlsx", index=False)
    assert is_recording(tmp_path / "a.xlsx", model) == expected
