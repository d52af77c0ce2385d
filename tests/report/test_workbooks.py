import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest

from gridsift import InputError
from gridsift.model.exports import as_python
from gridsift.report import rule_workbook
from gridsift.report.workbook import save_frames
from tests.model.models import every_kind_of_test, fault_list
from tests.model.test_rules_file import classes, renamed, rows_for, written

N_ROWS = 100
WRITTEN = """S = a + b
IF a/S >= 25% AND kind != "=1+1" THEN =SUM(1)
IF 1 <= b < 3 AND NOT (a > 0 AND on = TRUE) THEN x
IF b = 4 THEN x
"""


def pasted_rows(model):
    """In another order than the model's, beside a column that it does not need, with gaps."""
    rows = rows_for(model, N_ROWS).replace({"": "another", "ONAF": "onaf"})
    rows = rows.iloc[:, ::-1].astype(object)
    gaps = np.random.default_rng(1).random(rows.shape) < 0.15
    gaps[: N_ROWS // 2] = False
    return rows.mask(gaps, None).assign(unit="T1")


def as_a_lab_types(value):
    if isinstance(value, bool | str | None) or not value >= 0:
        return value
    return f"<{2 * value}" if value else "nd"


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is absent")
def test_libreoffice_gives_the_models_answers(tmp_path, monkeypatch):
    monkeypatch.setattr(rule_workbook, "_MOST_ROWS", N_ROWS)
    odd = renamed(
        fault_list(), ["I*", "=I?", 'I"b', "冷却"], ["A*", "a*", "=B"], ["=1", "@b", "丙"]
    )
    models = {"tree": every_kind_of_test(), "list": odd, "written": written(WRITTEN)}
    models["lacking"] = fault_list()
    for name, model in models.items():
        path = tmp_path / f"{name}.xlsx"
        rule_workbook.write_rule_workbook(model.rules(), path, "zh" if name == "list" else "en")
        book, rows = openpyxl.load_workbook(path), pasted_rows(model)
        rows = rows.rename(columns={"Ib": "other"})
        for i, row in enumerate([rows.columns, *rows.to_numpy()], start=1):
            for j, value in enumerate(row, start=4):
                cell = book.worksheets[0].cell(i, j, as_a_lab_types(value) if i % 3 == 0 else value)
                cell.data_type = "s" if isinstance(cell.value, str) else cell.data_type
        book.save(path)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    files = [tmp_path / f"{name}.xlsx" for name in models]
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        tmp_path / "out",
    ]
    subprocess.run([*command, *files], check=True, capture_output=True)

    for name, model in models.items():
        sheet = openpyxl.load_workbook(tmp_path / "out" / f"{name}.xlsx", data_only=True).active
        cells = sheet.iter_rows(min_row=2, max_row=N_ROWS + 1, max_col=3, values_only=True)
        labels, rules, notes = (
            [cell or None for cell in column] for column in zip(*cells, strict=True)
        )
        if name == "lacking":
            assert ({*labels}, {*notes}) == ({None}, {"Row 1 lacks the heading Ib"})
            continue
        rows, program = pasted_rows(model), {}
        answers, whole = model.answer(rows)[0], N_ROWS // 2
        assert labels[:whole] == classes(model, rows)[:whole]
        assert [rule or 0 for rule in rules] == answers["rule"].fillna(0).tolist()
        spelled = rows.replace("onaf", "ONAF").to_dict("records")
        exec(as_python(model.rules()), program)
        assert labels == [program["classify"](row) for row in spelled]
        assert None in labels[whole:]
        assert all(note for label, note in zip(labels, notes, strict=True) if label is None)


def test_text_stays_text(tmp_path):
    texts = ["=1+1", "http://a.b", "<r>x</r>", "{=A1}"]
    frame = pd.DataFrame({"=name": texts, "H2": [1.5, "<0.1", "", 7], "id": ["007", *"123"]})
    frame["rule"] = pd.array([1, None, 2, 3])
    save_frames({"Answers": frame}, tmp_path / "a.xlsx", overwrite=False, inputs=[])
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [[cell.value for cell in column] for column in sheet.columns] == [
        ["=name", *texts],
        ["H2", 1.5, "<0.1", None, 7],
        ["id", "007", *"123"],
        ["rule", 1, None, 2, 3],
    ]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_a_long_table_is_written_whole_and_a_too_large_one_is_refused(tmp_path, monkeypatch):
    frame = pd.DataFrame({"n": range(5000), "说明": [f" 第 {n} 行" for n in range(5000)]})
    for name in "ab":
        save_frames({"A": frame}, tmp_path / f"{name}.xlsx", overwrite=False, inputs=[])
    assert list(openpyxl.load_workbook(tmp_path / "a.xlsx").active.values)[1:] == [
        *frame.itertuples(index=False)
    ]
    assert (tmp_path / "a.xlsx").read_bytes() == (tmp_path / "b.xlsx").read_bytes()
    monkeypatch.setattr("gridsift.report.workbook.MAX_SHEET_CELLS", frame.size - 1)
    with pytest.raises(InputError, match="too large for a sheet"):
        save_frames({"A": frame}, tmp_path / "c.xlsx", overwrite=False, inputs=[])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.xlsx", "b.xlsx"]
