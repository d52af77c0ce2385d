import re
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure
from msgspec.structs import replace

import gridsift
from gridsift.report.html import in_notebook
from gridsift.report.study.charts import study_figures
from gridsift.report.study.page import render_study
from gridsift.report.words import percent
from tests.browser import layout_faults
from tests.report.study.conftest import ODD_CLASSES, ODD_COLUMNS, STUDIES, odd_table

SECTIONS = ["answer", "columns", "model", "trust", "pca", "data", "repeat"]


@pytest.mark.parametrize(
    ("name", "lang"), [("odd", "en"), ("noise", "en"), *((name, "zh") for name in STUDIES)]
)
def test_every_kind_of_study_gives_a_whole_and_tidy_page(show, report, name, lang):
    page = show(report(name, lang)[0])
    assert page.eval_on_selector_all("section", "all => all.map(s => s.id)") == SECTIONS
    assert layout_faults(page) == []
    assert not re.search(r"\b(nan|NaN|None|undefined|inf)\b|Text\(|<code>", page.inner_text("main"))
    for figure in page.locator("figure").all():
        assert figure.locator(".how").inner_text()
        assert figure.locator("details td").count() > 0


def test_long_names_in_the_l1_chart_keep_the_part_that_differs(study):
    found = study("odd")
    lines = list(found.result.l1_path.magnitudes.values())
    name = "Transformer_T1_winding_{:02}_partial_discharge_amplitude_mV".format
    path = replace(found.result.l1_path, magnitudes={name(k): v for k, v in enumerate(lines)})
    figure = study_figures(replace(found.result, l1_path=path), found.model, "en")["l1-path"]
    labels = {text.get_text().partition(" ")[2] for text in figure.axes[0].texts}
    assert len(labels) == len(lines) > 5


def test_the_first_screen_has_the_answer(show, study, report):
    page, result = show(report("odd")[0]), study("odd").result
    said = page.inner_text("#answer")
    scores = [result.scores[name].accuracy for name in ("c45", "majority", "forest_all_columns")]
    for share in *scores, *result.scores["c45"].interval:
        assert percent(share) in said
    assert "3-fold cross-validation" in said
    assert page.locator("#answer .sentences p").last.bounding_box()["y"] < 800


def test_names_appear_as_typed(show, report):
    page = show(report("odd")[0])
    for part in "#answer", ".ranking", "#row", "#data":
        assert [name for name in ODD_COLUMNS if name not in page.inner_text(part)] == []
    assert [name for name in ODD_CLASSES if name not in page.inner_text("#tree")] == []
    assert page.locator("img").count() == 0


def test_the_chinese_page_has_no_english_sentence(show, report):
    said = show(report("recordings", "zh")[0]).inner_text("main")
    assert "交叉验证" in said
    assert not re.search(r"[a-z]+ [a-z]+ [a-z]+", said.replace("gridsift predict", ""))


def test_the_slider_shows_each_thresholds_numbers(show, study, report):
    page, rows = show(report("odd")[0]), study("odd").result.thresholds
    assert rows[0].answered > rows[16].answered
    for row, position in (rows[0], "0"), (rows[16], "0.8"), (rows[-1], "1"):
        page.fill("#threshold input", position)
        assert page.inner_text("#answered") == percent(row.answered)
        assert page.inner_text("#accuracy") == percent(row.accuracy)
        cells = page.locator("#errors td:not(:first-child)").all_inner_texts()
        by_class = zip(row.misses, row.false_alarms, row.withheld, strict=True)
        assert cells == [str(n) for counts in by_class for n in counts]


def test_scripts_round_as_the_rest_of_the_page_does(show, report):
    shares = [n / 400 for n in range(401)] + [1e-6, 0.99999, None]
    page = show(report("constant")[0])
    assert page.evaluate("all => all.map(gridsift.percent)", shares) == list(map(percent, shares))


def test_a_forest_says_why_it_has_no_form(show, report):
    said = show(report("recordings")[0]).inner_text("#model")
    assert "too large" in said
    assert "--model auto" in said


@pytest.mark.parametrize("media", ["screen", "print"])
def test_a_narrow_page_does_not_scroll_sideways(show, report, media):
    page = show(report("odd")[0])
    page.set_viewport_size({"width": 688, "height": 800})  # A4 within its margins
    page.emulate_media(media=media)
    assert layout_faults(page) == []


def test_on_a_phone_charts_can_be_read_and_boxes_are_in_view(show, report):
    page = show(report("odd")[0])
    page.set_viewport_size({"width": 390, "height": 800})
    assert "the page scrolls sideways" not in layout_faults(page)
    edges = page.eval_on_selector_all(
        ".boxes", "all => all.map(e => e.getBoundingClientRect().right)"
    )
    assert 0 < max(edges) <= 390
    sizes = (
        "all => all.map(e => e.getBoundingClientRect()).map(box => Math.max(box.width, box.height))"
    )
    assert min(page.eval_on_selector_all(".chart text", sizes)) >= 9


def test_in_a_notebook_it_works_and_keeps_its_styles_to_itself(show, report):
    page = show('<meta charset="utf-8"><h1>mine</h1>' + in_notebook(report("odd")[0]))
    frame = page.frame_locator("iframe")
    frame.locator("nav a", has_text="Trust").click()
    frame.locator("#threshold input").fill("0.8")
    assert frame.locator("#answered").inner_text() != "100.0%"
    assert page.eval_on_selector("h1", "h => getComputedStyle(h).fontSize") == "32px"


def test_charts_come_as_files_and_as_figures(study, report):
    found, (page, files) = study("odd"), report("odd")
    figures = study_figures(found.result, found.model, "en")
    assert figures.keys() == files.keys() >= {"l1-path", "confusion", "pca-scatter"}
    for stem, svg in files.items():
        assert svg in page or stem == "tree"  # the page has a tree that unfolds
        assert ElementTree.fromstring(svg).tag.endswith("svg")
        assert isinstance(figures[stem], Figure)
        assert figures[stem].axes[0].get_xlabel() or stem == "tree"


def test_the_same_study_gives_the_same_bytes(study, report):
    found = study("odd")
    assert render_study(found.result, found.model, found.provenance, "en") == report("odd")


def test_size_does_not_grow_with_the_rows():
    def size(n_rows):
        table = odd_table(n_rows).iloc[:, [0, 1, 2, -1]]
        found = gridsift.run_study(table, max_rules=8, trees=10, holdout=0.3, n_jobs=1)
        return len(render_study(found.result, found.model, found.provenance, "en")[0])

    assert size(6000) < size(1500) + 15_000  # room for a few more rules


def test_a_very_wide_table_stays_small(study):
    found = study("odd")
    columns = [replace(found.result.columns[0], name=f"band {n}") for n in range(20_000)]
    result = replace(found.result, columns=found.result.columns + columns)
    assert len(render_study(result, found.model, found.provenance, "en")[0]) < 600_000
