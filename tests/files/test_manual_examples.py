"""The worked examples of the pages on files print what the pages show."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(r"^```(?:text|json)\n(.*?)^```", text, re.M | re.S)


def test_the_table_of_gases(gridsift, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    table, notes, figures, refusal = blocks("tables-as-saved.md")
    Path("gases.csv").write_text(table)
    ran = gridsift("describe", "gases.csv", "--target", "fault")
    assert (ran.stderr, ran.stdout[: len(figures)]) == (notes, figures)
    Path("gases.csv").write_text(table.replace("96,2", "96,,2"))
    assert gridsift("describe", "gases.csv").stderr == refusal


def test_the_model_of_two_rules(gridsift):
    model, rules, _ = blocks("file-formats.md")
    Path("model.json").write_text(model)
    assert gridsift("rules", "model.json").stdout == rules
