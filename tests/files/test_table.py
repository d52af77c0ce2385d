import hashlib
import subprocess
import sys
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from gridsift.core.errors import InputError
from gridsift.files import limits
from gridsift.files.cells import TEXT
from gridsift.files.labels import label_findings
from gridsift.files.names import find_column
from gridsift.files.table import load_table, read_table
from tests.files.reading import columns, kinds
from tests.shared import SHARED, needs_shared

AS_SAVED = SHARED / "data" / "as-saved"
ROWS = [["x", "c"], [1.5, "a"], [2.5, "b"]]
CLEAN = {"x": [1.5, 2.5], "c": ["a", "b"]}
ARFF = """% gases
@RELATION gases
@attribute 'H2 gas' integer
@attribute day date "yyyy-MM-dd"
@attribute\t故障 {1, 2, 电晕}
@data
1.5,2024-01-05,1
% a remark
?,2024-01-06,电晕
"""


@pytest.mark.parametrize(
    ("encoding", "name", "label"),
    [
        *((each, "故障类型", "高温过热") for each in ["utf-8", "utf-8-sig", "utf-16", "gbk"]),
        ("cp1252", "Température (°C)", "Überhitzung"),
    ],
)
def test_encodings(load, encoding, name, label):
    table = load(f"x,{name}\n1,{label}\n2,{label}\n".encode(encoding))
    assert columns(table) == {"x": [1, 2], name: [label, label]}
    assert kinds(table) == ([] if encoding.startswith("utf-8") else ["encoding"])


@pytest.mark.parametrize("label", ["<300℃", "μL/L", "°C", "é", "正常", "Ω"])
def test_valid_utf_8_is_utf_8(load, label):
    table = load(f"H2;class\n37.37;{label}\n62.44;other\n")
    assert (columns(table)["class"][0], kinds(table)) == (label, [])


@pytest.mark.parametrize(
    "text", ["x,c\n1,正常\n2,故障\n", "氢气,故障类型\n" + "1,高温过热\n2,髙溫过热\n" * 9]
)
def test_gbk_with_few_or_rare_characters(load, text):
    assert columns(load(text.encode("gbk"))) == columns(load(text))


def test_a_named_encoding(load):
    data = "x,c\n1,дуга\n".encode("cp1251")
    assert columns(load(data, encoding="cp1251"))["c"] == ["дуга"]
    unmarked = "x,c\n1,дуга\n".encode("utf-16-le")
    assert columns(load(unmarked, encoding="utf-16"))["c"] == ["дуга"]
    with pytest.raises(InputError, match="line 2: this is not utf-8"):
        load(data, encoding="utf-8")
    with pytest.raises(InputError, match="no encoding 'utf-9'"):
        load(data, encoding="utf-9")


def test_every_format_gives_the_same_frame(tmp_path):
    random = np.random.default_rng(0)
    numbers = random.normal(size=50) * 10.0 ** random.integers(-15, 12, 50)
    frame = pd.DataFrame(
        {
            "x": [float(f"{number:.16g}") for number in numbers],  # all that openpyxl writes
            "n": random.integers(-5, 5, 50),
            "gaps": [np.nan, 2.0] * 25,
            "ok": random.random(50) < 0.5,
            "day": pd.date_range("2024-01-01", periods=50, freq="7h", unit="us"),
            "id": [f"{i:03}" for i in range(50)],
            "c": random.choice(["None", "NA", "电晕"], 50),
        }
    )
    expected = frame.assign(ok=frame["ok"].astype(str).str.upper())
    expected = expected.astype(dict.fromkeys(["ok", "id", "c"], TEXT))
    for suffix, write in [("csv", "to_csv"), ("xlsx", "to_excel"), ("parquet", "to_parquet")]:
        getattr(frame, write)(tmp_path / f"t.{suffix}", index=False)
        assert_frame_equal(read_table(tmp_path / f"t.{suffix}"), expected, check_exact=True)


@pytest.mark.parametrize("extra", ["", "n/a\n"])
@pytest.mark.parametrize("mark", ".,")
def test_floats_keep_every_digit(load, mark, extra):
    numbers = np.random.default_rng(0).lognormal(sigma=20, size=2000).tolist()
    text = "x\n" + "".join(f"{number!r}\n" for number in numbers).replace(".", mark) + extra
    assert load(text).frame["x"].dropna().tolist() == numbers


def test_only_the_wanted_columns_are_read_and_all_come_back_as_typed(load):
    text = "id;H2;note\n001;<0,1;1..5\n\n110101199001011234;2,50;2\n3;;'=1+1\n"
    table = load(text, only=["h2", "absent"])
    assert columns(table) == {"H2": [0.05, 2.5, None]}
    assert table.as_typed().to_dict("list") == {
        "id": ["001", "110101199001011234", "3"],
        "H2": ["<0,1", "2,50", ""],
        "note": ["1..5", "2", "=1+1"],
    }
    assert table.sha256 == hashlib.sha256(text.encode()).hexdigest()


def test_findings_travel_with_the_frame(load, tmp_path):
    frame = read_table(load("x,c\n<1,a\n2,b\n").path)
    assert [(f["kind"], f["columns"]) for f in frame.attrs["findings"]] == [("below_limit", ["x"])]
    pd.concat([frame, frame]).to_parquet(tmp_path / "twice.parquet")
    assert read_table(tmp_path / "twice.parquet")["x"].tolist() == [0.5, 2, 0.5, 2]


def test_parquets_small_integers_are_numbers(load):
    frame = pd.DataFrame({"n": np.int32([1, 2]), "gap": pd.array([7, None], "UInt8")})
    assert columns(load(frame.to_parquet())) == {"n": [1, 2], "gap": [7, None]}


def test_the_only_sheet_with_a_table_is_read(workbook):
    path = workbook(notes=[["Read me"], ["first"]], empty=[], data=ROWS, old=ROWS, hidden=["old"])
    assert columns(load_table(path)) == CLEAN


def test_several_tables_need_a_choice(workbook):
    path = workbook(Oil=[["y", "z"], [1, 2]], Gas=ROWS)
    with pytest.raises(InputError, match=r"'Oil', 'Gas'.*--sheet"):
        load_table(path)
    assert columns(load_table(path, sheet="gas")) == columns(load_table(path, sheet="2")) == CLEAN
    with pytest.raises(InputError, match="no sheet 'Air'"):
        load_table(path, sheet="Air")


def test_a_sheet_as_people_lay_it_out(workbook):
    rows = [
        ["油色谱"],
        [],
        ["日期", "H2", "load", "类型"],
        [None, "ppm", "kW"],
        [datetime(2024, 1, 5), 1.234, "1.200", "正常"],
        [datetime(2024, 1, 6), "12,5", "950"],
        [datetime(2024, 1, 7), "#DIV/0!", 7, 1],
    ]
    table = load_table(workbook(s=[[None, *row] for row in rows], merge=["E5:E6"]), target=-1)
    assert columns(table) == {
        "日期": list(pd.date_range("2024-01-05", periods=3)),
        "H2": [1.234, 12.5, None],
        "load": [1200, 950, 7],
        "类型": ["正常", "正常", "1"],
    }
    assert table.lines.tolist() == [5, 6, 7]
    assert table.as_typed()["H2"].tolist() == ["1.234", "12,5", "#DIV/0!"]


def test_arff(load):
    table = load(ARFF)
    assert columns(table) == {
        "H2 gas": [1.5, None],
        "day": list(pd.date_range("2024-01-05", periods=2)),
        "故障": ["1", "电晕"],
    }
    assert table.lines.tolist() == [7, 9]
    with pytest.raises(InputError, match=r"line 10: .*'3', which is not one of its declared"):
        load(ARFF + "1,2024-01-07,3\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x1f\x8b\x08\0", "Unpack it"),
        (b"PK\x03\x04 cut short", "does not open as a workbook"),
        (b"PAR1\0 cut short", "does not open as Parquet"),
        (b"<html><table></table></html>", "HTML"),
        (b'{"format": 1,\n"rows": 2}', "JSON"),
        (bytes(range(256)), "is not text"),
    ],
)
def test_files_of_other_kinds(load, content, cause):
    with pytest.raises(InputError, match=cause):
        load(content)


def test_wrong_paths(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        load_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        load_table(tmp_path)


def test_limits_on_rows_and_columns(load):
    with pytest.raises(InputError, match="rows; the limit is 10,000,000"):
        load(b"x\n" + b"1\n" * (limits.MAX_ROWS + 1))
    with pytest.raises(InputError, match="columns; the limit is 20,000"):
        load(("1," * limits.MAX_COLUMNS + "1\n") * 2)
    with pytest.raises(InputError, match="cells; the limit"):
        load("x,y\n" + "1,2\n" * 20_000 + "," * 15_000)


def test_limits_on_workbooks(workbook, tmp_path):
    with pytest.raises(InputError, match="reaches XFD3000"):
        load_table(workbook(s=[*ROWS, *[[]] * 2996, {"XFD": 1}]))
    with zipfile.ZipFile(tmp_path / "huge.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.filelist[0].file_size = limits.MAX_UNPACKED_BYTES + 1
    with pytest.raises(InputError, match="bytes when unpacked"):
        load_table(tmp_path / "huge.xlsx")


def test_reading_and_describing_import_nothing_heavy():
    heavy = {"sklearn", "scipy", "numba"}
    code = f"import sys, gridsift.report.description; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


def test_find_column():
    names = ["H2", "pC", "PC", "phase_angle"]
    assert [find_column(names, name, "t.csv") for name in ["h2", "pC"]] == ["H2", "pC"]
    for name, hint in [
        ("pc", "could be 'pC', 'PC'"),
        ("phase", "mean 'phase_angle'"),
        ("z", "'H2'"),
    ]:
        with pytest.raises(InputError, match=f"t.csv.*{hint}"):
            find_column(names, name, "t.csv")


def labels(counts):
    cells = pd.Series(np.repeat(list(counts), list(counts.values())), name="c")
    return " ".join(finding.message.en for finding in label_findings(cells))


@pytest.mark.parametrize("slip", ["Normal", "normal.", "n0rmal", "nоrmal", "髙温过热", "髙溫过热"])
def test_mistyped_labels_are_named(slip):
    assert f"'{slip}'" in labels({"normal": 50, "高温过热": 50, slip: 2})


@pytest.mark.parametrize("real", ["中温过热", "沿面放电", "异常", "T3", "phase B", "abnormal"])
def test_rare_real_classes_are_not(real):
    common = dict.fromkeys(["高温过热", "局部放电", "正常", "T1", "phase A", "normal"], 50)
    assert labels(common | {real: 2}) == ""


@needs_shared
@pytest.mark.parametrize(
    ("name", "target", "rows", "numeric", "nominal", "classes"),
    [
        ("Dry_Bean_Dataset.csv", "Class", 13611, 16, 0, 7),
        ("Dry_Bean_Dataset.xlsx", "Class", 13611, 16, 0, 7),
        ("alan456-data.xlsx", "故障类型", 2321, 5, 0, 7),
        ("电力变压器油气原数据.xlsx", "故障类型", 355, 10, 1, 11),
        ("西瓜数据集3.0-gbk.csv", "好瓜", 17, 2, 6, 2),
        ("西瓜数据集3.0-utf8bom.csv", "好瓜", 17, 2, 6, 2),
        ("golf.data", "column_5", 14, 2, 2, 2),
    ],
)
def test_files_as_their_owners_saved_them(name, target, rows, numeric, nominal, classes):
    frame = read_table(AS_SAVED / name, target=target)
    assert frame.pop(target).nunique() == classes
    assert frame.select_dtypes("number").shape == (rows, numeric)
    assert frame.shape == (rows, numeric + nominal)
    assert frame.notna().all().all()


@needs_shared
def test_real_files_agree_with_their_clean_copies():
    clean = read_table(SHARED / "data/tables/hypothyroid.csv")
    assert_frame_equal(
        read_table(AS_SAVED / "hypothyroid.arff").set_axis(clean.columns, axis=1), clean
    )
    clean = read_table(SHARED / "data/tables/dry-bean.csv").select_dtypes("number")
    saved = read_table(AS_SAVED / "Dry_Bean_Dataset.csv").select_dtypes("number")
    np.testing.assert_allclose(saved, clean, rtol=1e-6)


@needs_shared
def test_real_mistyped_labels():
    (finding,) = label_findings(read_table(AS_SAVED / "电力变压器油气原数据.xlsx")["故障类型"])
    assert all(
        slip in finding.message.zh for slip in ["屮低温过热", "高溫过热", "屮低溫过热", "髙温过热"]
    )
    assert "“中温过热”" not in finding.message.zh
