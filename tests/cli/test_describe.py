import json
from pathlib import Path

import pytest
from rich.cells import cell_len


@pytest.fixture
def describe(gridsift):
    def run(text, *words):
        Path("t.csv").write_text(text, encoding="utf-8-sig")
        return gridsift("describe", "t.csv", *words)

    return run


def strict_json(result):
    return json.loads(result.stdout, parse_constant=pytest.fail)


def test_json(describe):
    text = "日期,氢气,same,none,类型\n2024-01-05,1,5,,电晕\n2024-01-06,<6,5,,电晕\n,n/a,5,,沿面\n"
    result = describe(text, "--json", "--moments", 3)
    data = strict_json(result)
    assert result.stdout.isascii()
    assert (data["rows"], data["target"], data["classes"]) == (3, "类型", {"电晕": 2, "沿面": 1})
    day, gas, same, none, _ = data["columns"]
    assert day["latest"] == "2024-01-06T00:00:00"
    assert [gas[key] for key in ("name", "missing", "mean", "raw_moment_3")] == ["氢气", 1, 2, 14]
    assert same["skewness"] is none["mean"] is None
    assert [finding["kind"] for finding in data["findings"]] == ["missing_words", "below_limit"]
    assert "half the limit" in result.stderr


def test_weights_give_a_discrete_distribution(describe):
    data = strict_json(describe("x,p\n0,0.75\n4,0.25\n", "--json", "--weights", "P"))
    (x,) = data["columns"]
    assert (x["mean"], x["variance"], data["target"]) == (1, 3, None)


@pytest.mark.parametrize(
    ("last", "classes"),
    [
        ("1 2 1 2 1 2", {"1": 3, "2": 3}),
        ("1 2 1 2 1 None", {"1": 3, "2": 2, "None": 1}),
        ("1 2 1 2 1 unknown", {"1": 3, "2": 2, "unknown": 1}),
        ("1.5 2.5 1.5 2.5 1.5 n/a", None),
        ("1 2 3 4 5 6", None),
    ],
)
def test_the_last_column_is_the_target_if_it_looks_like_classes(describe, last, classes):
    text = "x,y\n" + "".join(f"7,{cell}\n" for cell in last.split())
    assert strict_json(describe(text, "--json"))["classes"] == classes


def test_a_named_target_and_its_doubtful_labels(describe):
    result = describe("Fault,x\narc,1\narc,2\nArc,3\n", "--target", "fault")
    assert "Classes of 'Fault'" in result.stdout
    assert "'arc' (2) / 'Arc' (1)" in result.stderr


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_text_lines_up_and_fits_the_terminal(describe, monkeypatch, lang):
    monkeypatch.setenv("COLUMNS", "80")
    names = ["高压侧A相绕组热点温度最大值", "[bold]", "x" * 60 + "end"]
    result = describe(",".join(names) + "\n1e-12,2,3\n3e-12,5,6.5\n", "--lang", lang)
    tables = result.stdout.split("\n\n")[1:-1]
    assert len(tables) > 1
    for table in tables:
        (width,) = set(map(cell_len, table.splitlines()))
        assert width < 80
        assert all(name in table for name in [*names[:2], "xend"])
    assert "2e-12" in result.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "'1..5' (line 3)"),
        (["--nominal", "x", "--target", "klass"], "Did you mean 'class'"),
        (["--nominal", "x", "--weights", "w"], "line 4: the weight"),
    ],
)
def test_mistakes(describe, words, message):
    result = describe("x,w,class\n1,1,a\n1..5,1,b\n2,-1,a\n", *words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
