import pandas as pd
import pytest

from gridsift.core.errors import InputError
from gridsift.grid.labels import read_labels
from gridsift.grid.ledger import Grid, Level
from gridsift.grid.schemes import SCHEMES

LEVELS = [
    Level("113715890591105025", "东站", 110),
    Level("007", "东站", 10.5),
    Level("x", "西站", 35),
]


def read(*rows, columns=("level_id", "scheme")):
    labels, findings = read_labels(pd.DataFrame(rows, columns=columns), LEVELS, SCHEMES, "f")
    return {row.level.id: (row.scheme, row.confirmed) for row in labels if row.level}, findings


@pytest.mark.parametrize(
    "typed",
    [
        "double_bus",
        " Double Bus. ",
        "双母线",
        "双母线接线",
        "双母线（double_bus）",
        "ｄｏｕｂｌｅ_bus",
    ],
)
def test_a_built_in_scheme_may_be_typed_in_any_way(typed):
    assert read(("x", typed)) == ({"x": ("double_bus", False)}, [])


def test_unknown_and_empty_rows_are_no_new_schemes():
    labels, findings = read(("x", "Unknown"), ("007", "未知"), ("113715890591105025", None))
    assert ([scheme for scheme, _ in labels.values()], findings) == (["unknown", "unknown", ""], [])


def test_a_new_name_is_pointed_out_and_a_near_miss_more_so():
    labels, findings = read(("x", "double_buss"), ("007", "本厂接线"))
    assert [scheme for scheme, _ in labels.values()] == ["double_buss", "本厂接线"]
    assert [finding.serious for finding in findings] == [True, False]


@pytest.mark.parametrize(
    ("mark", "confirmed"),
    [(mark, True) for mark in ("是", "已确认", 1.0, "x", "√", "Nora")]
    + [(mark, False) for mark in ("FALSE", 0, "", "No", "not yet", "？", "/", "待确认", "不确定")],
)
def test_confirmed(mark, confirmed):
    labels, _ = read(("x", "ring", mark), columns=["Level Id", "Scheme", "Confirmed"])
    assert labels["x"][1] is confirmed


def test_ids_that_excel_spoiled_are_found_by_station_and_voltage():
    rows = ("1.13716E+17", "ring", "东站", "110"), ("7", "ring", "东站", "10,5")
    labels, _ = read(*rows, columns=["level_id", "scheme", "substation", "nominal_kv"])
    assert list(labels) == ["113715890591105025", "007"]


def test_a_level_that_is_gone_is_not_taken_for_its_successor():
    assert (
        read(
            ("y", "ring", "西站", "35"), columns=["level_id", "scheme", "substation", "nominal_kv"]
        )[0]
        == {}
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("1.13716E+17", "ring")], "rounded"),
        ([("y", "ring")], "no voltage level 'y'"),
        ([("x", "ring"), ("x", "single_bus")], "row 1: 'x' is called both"),
    ],
)
def test_mistakes(rows, message, shipped):
    with pytest.raises(InputError, match=message):
        shipped.learn(Grid(LEVELS, [], []), pd.DataFrame(rows, columns=["level_id", "scheme"]))
