"""The workbook of answers holds what the table held."""

from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import gridsift as gs

JANUARY = datetime(2024, 1, 31), datetime(2024, 1, 5)


@pytest.fixture
def answered(gridsift):
    def columns(table):
        Path("rules.txt").write_text("IF H2 > 100 THEN 1.10\nELSE 1.1\n")
        assert gridsift("predict", "rules.txt", table, "--out", "a.xlsx").exit_code == 0
        sheet = openpyxl.load_workbook("a.xlsx").active
        return {name.value: [cell.value for cell in cells] for name, *cells in sheet.columns}

    return columns


def test_the_measurements_are_the_numbers_that_were_read(answered):
    Path("t.csv").write_text("H2;CH4\n12,5;3,1\n1.240;n/a\n２．３１０,５;-4\n<0,5;7\n", "utf-8")
    found = answered("t.csv")
    assert found["H2"] == [12.5, 1240, 2310.5, "<0,5"]
    assert found["CH4"] == [3.1, "n/a", -4, 7]
    assert found["prediction"] == ["1.1", "1.10", "1.10", "1.1"]
    both = ["H2", "CH4"]
    assert gs.read_table("a.xlsx", only=both).equals(gs.read_table("t.csv"))


@pytest.mark.parametrize(
    ("typed", "cells"),
    [
        (["1.50", "-2e3"], [1.5, -2000]),
        (["12", "12.0"], [12, 12]),
        (["5,733", "1,240.5"], [5733, 1240.5]),
        (["1.5", ""], [1.5, None]),
        (["2024-01-31", "2024/1/5"], [*JANUARY]),
        (["2024-01-31", "2024-01-05 08:30"], [JANUARY[0], datetime(2024, 1, 5, 8, 30)]),
        (["2024-01-31", "2024-02-31"], [JANUARY[0], "2024-02-31"]),
        *(
            (typed, typed)
            for typed in (
                ["1.1", "1.10"],
                ["1E5", "3A7"],
                ["007", "12"],
                ["+8613800000000", "1"],
                ["123456789012345678", "1"],
                ["5%", "6%"],
                ["12 kV", "35 kV"],
                ["01/02/2024", "03/02/2024"],
                ["1850-01-01", "2024-01-31T08:00+08:00"],
            )
        ),
    ],
)
def test_other_columns_lose_nothing(answered, typed, cells):
    pd.DataFrame({"other": typed, "H2": [1.5, 200]}).to_csv("t.csv", index=False)
    assert answered("t.csv")["other"] == cells


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet"])
def test_cells_of_a_typed_file_keep_their_kind(answered, name):
    table = {"section": ["1.1", "2"], "day": [*JANUARY], "H2": [1 / 8, 200], "n": [3, 10**12]}
    frame = pd.DataFrame(table)
    (frame.to_excel if name == "t.xlsx" else frame.to_parquet)(name, index=False)
    assert table.items() <= answered(name).items()


@pytest.mark.parametrize(("unit", "in_csv"), [("ppm", False), ("ppb", True)])
def test_the_row_of_units_stays_where_it_matters(gridsift, unit, in_csv):
    Path("rules.txt").write_text("UNIT OF H2 = ppm\nIF H2 > 100 THEN arc\nELSE ok\n")
    Path("t.csv").write_text(f"H2,CH4,fault\n{unit},ppm,\n500,1,ok\n200000,2,arc\n7,3,ok\n")
    for out, kept in ("a.xlsx", True), ("a.csv", in_csv):
        gridsift("predict", "rules.txt", "t.csv", "--out", out)
        assert gs.read_table(out).attrs.get("units", {}).get("H2") == (unit if kept else None)
        scores = (gs.evaluate("rules.txt", each).result.accuracy for each in ("t.csv", out))
        assert next(scores) == next(scores)
