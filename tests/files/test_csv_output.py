import csv
import io

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from gridsift import InputError
from gridsift.files.cells import TEXT
from gridsift.files.csv_output import save_csv, write_csv
from gridsift.files.table import load_table, read_table

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "＝1+1", "\t=1", "-1e5+cmd|' /C calc'!A0", "'=1"]
HARMLESS = ["-1.5", "+3", "-1,5E-03", "-", "电晕", "'quoted'", 'a "b", c', "two\nlines"]


def test_formulas_stay_text_and_read_back(tmp_path):
    frame = pd.DataFrame({"=1+1": FORMULAS, "plain": HARMLESS, "n": np.arange(8) - 4})
    write_csv(frame, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf'=1+1,plain,n\r\n")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        _, *rows = csv.reader(file)
    assert [row[0] for row in rows] == [f"'{text}" for text in FORMULAS]
    assert [row[1] for row in rows] == HARMLESS
    table = load_table(tmp_path / "t.csv", text=["=1+1", "plain"])
    assert table.frame["=1+1"].tolist() == [text.strip() for text in FORMULAS]
    assert_frame_equal(table.as_typed(), frame.astype(TEXT))


@pytest.mark.parametrize("formula", FORMULAS)
def test_one_formula_among_plain_cells_is_marked(capsys, formula):
    write_csv(pd.DataFrame({"x": pd.array(["-1.5", formula, "arc"], TEXT)}), None)
    assert [row[0] for row in csv.reader(io.StringIO(capsys.readouterr().out))][2] == f"'{formula}"


def test_numbers_keep_every_digit_over_several_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("gridsift.files.csv_output._CELLS_AT_ONCE", 2000)
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.lognormal(sigma=30, size=4500), "n": -np.arange(4500)})
    frame.loc[::7, "x"] = np.nan
    write_csv(frame, tmp_path / "t.csv")
    assert_frame_equal(read_table(tmp_path / "t.csv"), frame, check_exact=True)


def test_standard_output_has_no_mark_and_takes_every_kind(capsys):
    frame = pd.DataFrame(
        {
            "object": [1, True, None],
            "category": pd.Categorical(["=a", None, "b"]),
            "whole": pd.array([1, None, -3], dtype="Int64"),
            "day": pd.to_datetime(["2024-01-05", None, "2024-01-06"]),
            "empty": [None] * 3,
        }
    )
    write_csv(frame, None)
    assert capsys.readouterr().out == (
        "object,category,whole,day,empty\n1,'=a,1,2024-01-05,\nTrue,,,,\n,b,-3,2024-01-06,\n"
    )


@pytest.mark.parametrize("code_page", ["gbk", "cp1252"])
def test_redirected_output_loses_no_character(monkeypatch, code_page):
    stream = io.TextIOWrapper(io.BytesIO(), code_page, "backslashreplace", newline="")
    monkeypatch.setattr("sys.stdout", stream)
    write_csv(pd.DataFrame({"µL/m³": ["放电"]}), None)
    assert stream.buffer.getvalue() == "µL/m³\n放电\n".encode("utf-8-sig")


def test_csv_is_not_written_under_the_name_of_a_workbook(tmp_path):
    with pytest.raises(InputError, match=r"End --out in \.csv"):
        save_csv(pd.DataFrame({"a": [1]}), tmp_path / "a.XLSX", overwrite=False, inputs=[])
    assert not list(tmp_path.iterdir())
