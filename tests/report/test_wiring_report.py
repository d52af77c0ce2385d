from collections import Counter

import pytest

from gridsift.api.wiring import Wiring
from gridsift.grid.devices import FEEDERS, Device
from gridsift.grid.generator.yards import generate_yards
from gridsift.grid.ledger import Level
from gridsift.grid.readers import read_grid
from gridsift.grid.recognizer import WiringRecognizer
from gridsift.grid.sample import write_cime
from gridsift.grid.schemes import SCHEMES
from gridsift.report.wiring.diagram import single_line_diagram
from tests.browser import layout_faults
from tests.grid.yards import yard

MARKUP = "</script><b>站&amp;$x$"


def level_of(devices):
    named = [Device(str(n), f"{kind}{n}", kind, ends) for n, (kind, ends) in enumerate(devices)]
    return Level("id", "station", 110, named, list(devices))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_diagram_shows_every_wired_breaker_and_feeder_once(scheme):
    for devices in generate_yards(scheme, 40, seed=5):
        level = level_of(devices)
        diagram = single_line_diagram(level)
        symbols = [word for word in diagram["symbols"].split() if word[0] != "o"]
        drawn = Counter(word[0] for word in symbols)
        assert drawn["B"] == sum(
            kind == "breaker" and len(set(ends)) == 2 for kind, ends in devices
        )
        assert sorted(diagram["names"]) == sorted(
            d.name for d in level.devices if d.kind in FEEDERS
        )
        places = [word[1:] for word in symbols if word[0] in "BD"]
        assert len(set(places)) == len(places)


def test_sections_stand_end_to_end_and_strings_between_two_busbars():
    busbars = single_line_diagram(level_of(yard("a-b c-d a-c b-d ab-:L cd-:L")))["busbars"]
    assert sorted(Counter(y for *_, y, _ in busbars).values()) == [2, 2]
    diagram = single_line_diagram(level_of(yard("2*a-:L-:T-b")))
    top, bottom = sorted(y for *_, y, _ in diagram["busbars"])
    breakers = [word[1:].split(",") for word in diagram["symbols"].split() if word[0] == "B"]
    assert all(top < int(y) < bottom for _, y in breakers)
    assert sorted(Counter(x for x, _ in breakers).values()) == [3, 3]


@pytest.fixture
def wiring(tmp_path):
    levels = [
        ("North", 220, yard("a-b 4*ab-:L")),
        ("North", 110, yard("a-:L a:T a-b b-:L b:T")),
        (MARKUP, 500, yard("2*a-:L-:L-:L-:L-b")),
    ]
    write_cime(tmp_path / "model", levels)
    grid = read_grid(tmp_path / "model", encoding="utf-8")
    return lambda lang: Wiring(grid, WiringRecognizer.default(), MARKUP, lang=lang)


def test_the_page_lists_draws_and_follows_the_slider(wiring, show):
    found = wiring("en")
    page = show(found.report())
    assert "2 of 3" in page.inner_text("h1")
    assert page.inner_text("#rows td") == page.inner_text(".about") == MARKUP
    assert "no such yard had" in page.inner_text("#chosen-why")

    page.fill("#search", "north double")
    assert page.locator("#rows tr").count() == 1
    assert page.locator("#diagram [data-symbol=B]").count() == 5
    rule = found.schemes.set_index("level_id").loc["North/220", "rule"].partition(".")[0]
    assert f"rule {rule}" in page.inner_text(".marked > .node.leaf")
    page.locator(".marked > .node .fold").first.click()
    assert page.locator(".node").count() == 1

    page.fill("#threshold", "1")
    assert (page.inner_text("#named"), page.inner_text("#unknown")) == ("0", "3")
    assert "below the threshold" in page.inner_text("#chosen-why")
    assert layout_faults(page) == []


def test_the_chinese_page(wiring, show):
    page = show(wiring("zh").report())
    page.locator("#count-table tr", has_text="内桥").locator("button").first.click()
    assert page.inner_text("#chosen-name") == "North · 110 kV"
    assert "内桥" in page.inner_text("#chosen-answer")
    assert "工作母线段数" in page.inner_text("#chosen-rule")
