"""The three grid commands."""

import json
from pathlib import Path

import pandas as pd
import pytest

from gridsift.grid.recognizer import WiringRecognizer
from gridsift.grid.sample import write_cime, write_sample_grid
from gridsift.grid.schemes import SCHEMES
from tests.grid.yards import yard


@pytest.fixture
def labelled(gridsift):
    write_sample_grid("grid.CIME")
    assert "44 of 48" in gridsift("wiring", "grid.CIME", "--out", "first").stdout
    return pd.read_csv("first/schemes.csv").set_index("level_id")


def test_wiring_writes_its_three_files(labelled, gridsift):
    assert list(labelled) == [
        "substation",
        "nominal_kv",
        "scheme",
        "probability",
        "rule",
        "nearest",
        "deviations",
        "structure",
    ]
    assert labelled["scheme"].value_counts().to_dict() == {
        "unknown": 4,
        **dict.fromkeys(SCHEMES, 2),
    }
    features = pd.read_csv("first/features.csv").set_index("level_id")
    assert features.loc["New1/330", ["busbars", "bypass_busbars"]].tolist() == [4, 1]
    assert Path("first/report.html").read_text("utf-8").lstrip().startswith("<!DOCTYPE")
    assert gridsift("wiring", "grid.CIME", "--out", "first").exit_code == 2
    assert "已识别 0 个" in gridsift("wiring", "grid.CIME", "--threshold", 1, "--lang", "zh").stdout


def test_correct_in_a_spreadsheet_teach_and_label_again(labelled, gridsift):
    ring = labelled.index[labelled["scheme"] == "ring"][0]
    labelled.loc[["New1/330", ring], "scheme"] = ["双母线双分段带旁路", "单母线分段"]
    labelled.to_csv("更正.csv", sep=";", decimal=",", encoding="gbk")
    learned = gridsift("learn", "grid.CIME", "--labels", "更正.csv", "--out", "ours.json")
    assert f"{ring}: ring -> single_bus_sect" in learned.stdout
    assert "'双母线双分段带旁路' is a new scheme" in learned.stderr

    gridsift("wiring", "grid.CIME", "--recognizer", "ours.json", "--out", "second")
    labelled.loc[labelled["nominal_kv"] == 330, "scheme"] = "双母线双分段带旁路"
    labelled.loc[ring, "scheme"] = "single_bus_sect"
    assert pd.read_csv("second/schemes.csv")["scheme"].tolist() == labelled["scheme"].tolist()
    assert "THEN 双母线双分段带旁路" in gridsift("rules", "ours.json").stdout


def test_learn_shows_what_widening_would_change(gridsift):
    write_cime("grid.CIME", [(f"S{n}", 35, yard(f"{n}*a-:L ab b-:T")) for n in (1, 2)])
    first, second = "S1/35", "S2/35"
    Path("labels.csv").write_text(f"level_id,scheme\n{first},单母线\n{second},\n", encoding="utf-8")
    command = ["learn", "grid.CIME", "--labels", "labels.csv"]
    safe = gridsift(*command, "--out", "safe.json").stdout
    assert safe.startswith("1 of 2 answers changed.")
    assert f"1  single_bus_sect_disconnector -> single_bus  ({second})" in safe
    wide = gridsift(*command, "--widen", "--out", "wide.json").stdout
    assert wide.startswith("2 of 2 answers changed.")
    assert "--widen" not in wide


def test_since_lists_the_changes_of_a_table_that_excel_has_saved(labelled, gridsift):
    labelled.loc["New1/330", "structure"] = "w0"
    earlier = labelled.rename({"New2/330": "Old/330"})
    earlier.to_csv("earlier.csv", sep=";", decimal=",", encoding="gbk")
    result = gridsift("wiring", "grid.CIME", "--since", "earlier.csv", "--out", "second")
    assert "1  Added" in result.stdout
    changes = pd.read_csv("second/changes.csv")
    assert list(changes) == ["substation", "level_id", "change", "before", "after"]
    assert dict(changes[["level_id", "change"]].to_numpy()) == {
        "New2/330": "added",
        "Old/330": "removed",
        "New1/330": "rewired",
    }
    earlier.drop(columns="structure").to_csv("earlier.csv")
    assert (
        "no column 'structure'" in gridsift("wiring", "grid.CIME", "--since", "earlier.csv").stderr
    )


def test_learn_reads_a_workbook_and_never_writes_over_its_input(labelled, gridsift):
    WiringRecognizer.train(["single_bus", "double_bus"], per_scheme=50).save("small.json")
    rows = [["接线方式核对表", None, None], ["Level_ID", "scheme", "备注"], ["New1/330", "ours", 1]]
    pd.DataFrame(rows).to_excel("labels.xlsx", header=False, index=False)
    command = ["learn", "grid.CIME", "--labels", "labels.xlsx", "--recognizer", "small.json"]
    assert "New1/330: unknown -> ours" in gridsift(*command, "--out", "new.json").stdout
    refused = gridsift(*command, "--out", "small.json", "--overwrite")
    assert (refused.exit_code, "is an input" in refused.stderr) == (2, True)


def test_an_uncorrected_table_teaches_nothing(labelled, gridsift):
    result = gridsift("learn", "grid.CIME", "--labels", "first/schemes.csv", "--out", "new.json")
    assert (result.exit_code, "nothing to learn" in result.stderr) == (2, True)
    assert not Path("new.json").exists()


def test_ledger_prints_the_tree_as_json_and_as_text_to_any_depth(gridsift):
    write_sample_grid("grid.CIME")
    tree = json.loads(gridsift("ledger", "grid.CIME", "--json").stdout)
    assert sum(len(station["levels"]) for station in tree["stations"]) == 48
    lines = gridsift("ledger", "grid.CIME", "--depth", "level", "--lang", "zh").stdout.splitlines()
    assert len(lines) == 1 + len(tree["stations"]) + 48
    assert lines[2].startswith("  330 kV [New1/330]: 母线 5、断路器")
    assert "      breaker1 (breaker)" in gridsift("ledger", "grid.CIME").stdout
    assert "breaker1 (断路器 breaker)" in gridsift("ledger", "grid.CIME", "--lang", "zh").stdout


def test_a_cut_file_ends_with_its_table_and_line(gridsift):
    write_sample_grid("grid.CIME")
    text = Path("grid.CIME").read_text("utf-8")
    Path("grid.CIME").write_text(text[: text.index("</Breaker")], encoding="utf-8")
    result = gridsift("wiring", "grid.CIME", "--out", "out")
    assert result.exit_code == 2
    assert "table Breaker: the file is cut short" in result.stderr
    assert not Path("out").exists()
