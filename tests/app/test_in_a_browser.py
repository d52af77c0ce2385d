"""Each thing that a user can do in the workbench, and that it equals the command it shows."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd

from gridsift import read_table
from tests.browser import layout_faults

MARKUP = "<img src=x onerror=alert(1)>"


def gases(seed, n=300):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(0, 100, (n, 3)).round(1), columns=["H2", "乙炔", MARKUP])
    return frame.assign(
        fault=np.select([frame["乙炔"] > 70, frame["H2"] > 50], ["arc", ">=85 °C"], "正常")
    )


def repeat(page, gridsift, *more):
    """Run the command that the page shows, in another folder."""
    program, *words = shlex.split(page.inner_text(".command pre"))
    assert program == "gridsift"
    ran = gridsift(*words, *more)
    assert ran.exit_code == 0, ran.stderr


def fits(page, button):
    """Whether the page's main button is in the window, with nothing off its side."""
    box = page.locator(button).bounding_box()
    return box["y"] + box["height"] <= 650 and not layout_faults(page)


def downloaded(page, link):
    with page.expect_download() as download:
        page.click(link)
    return Path(download.value.path())


def headline(page):
    return page.frame_locator("#report").locator("h1").inner_text()


def test_from_a_workbook_to_rules_and_answers(workbench, gridsift):
    with pd.ExcelWriter("油 气.xlsx") as book:
        gases(1, 20).to_excel(book, sheet_name="old", index=False)
        gases(0).to_excel(book, sheet_name="2026 年", index=False)
    gases(2, 80).rename(columns={"H2": "hydrogen"}).to_csv("new.csv", index=False, encoding="gbk")
    page, folder = workbench.open("en-GB"), workbench.folder
    assert "token" not in page.url

    # The sheet is settled before anything can run.
    page.set_input_files("#open-table", "油 气.xlsx")
    assert "Choose one with --sheet" in page.inner_text(".field:has(#sheet) #error")
    assert page.is_disabled("#start")
    page.select_option("#sheet", "2026 年")
    assert page.inner_text("#size") == "300 rows and 4 columns"
    assert page.input_value("#target") == "fault"
    assert MARKUP in page.inner_text("#sheet-view")
    assert fits(page, "#start")

    # Reload and a mistake lose nothing, and the message stands beside its field.
    page.select_option("#role-2", "ignore")
    page.click("#more summary")
    page.fill("#trees", "20")
    page.fill("#seed", "-7")
    page.reload()
    page.click("#start")
    assert "-7 is not a whole number" in page.inner_text(".field:has(#seed) #error")
    assert [page.input_value(f) for f in ("#role-2", "#trees", "#seed")] == ["ignore", "20", "-7"]
    page.fill("#seed", "7")
    page.dblclick("#start")
    assert "“fault”" in headline(page)

    # Back and the same button again lead to the same run.
    page.go_back()
    assert page.input_value("#seed") == "7"
    page.click("#start")
    page.click("#tab-files")
    assert workbench.folders() == ["data", "study-1"]
    repeat(page, gridsift, "--jobs", "1")
    for name in ("model.json", "predictions.csv", "rules.txt"):
        assert (folder / "study-1" / name).read_bytes() == Path("gridsift-study", name).read_bytes()
    assert json.loads(Path("gridsift-study/study.json").read_bytes())["settings"]["seed"] == 7
    sql = gridsift("rules", "gridsift-study/model.json", "--format", "sql").stdout
    assert downloaded(page, "text=rules.sql").read_text(encoding="utf-8") == sql
    assert downloaded(page, "text=rules.xlsx").read_bytes().startswith(b"PK")

    # Steer, by keyboard, and compare.
    page.click("#tab-steer")
    page.fill('[name="weight:>=85 °C"]', "3")
    page.fill("#max-conditions", "1")
    page.keyboard.press("Enter")
    page.wait_for_selector("#report")
    page.click("#tab-compare")
    rows = {
        row.split("\t")[0]: row.split("\t")[1:]
        for row in page.locator("#comparison tbody tr").all_inner_texts()
    }
    assert rows["Length of the rules"] == ["—", "1"]
    assert rows["Weights of the classes"] == ["—", ">=85 °C = 3"]
    assert rows["Number of rules"] == ["3", "2"]

    # Edited rules keep their text through a reload and a mistake.
    page.click("#tab-rules")
    page.fill("#text", "IF 乙炔 > 70 THEN arc\nIF H2 >> 50 THEN\n")
    page.reload()
    page.click("#start")
    assert "line 2" in page.inner_text("#error")
    assert "H2 >> 50" in page.input_value("#text")
    page.fill("#text", "IF 氢 > 70 THEN arc\nELSE 正常")
    page.click("#start")
    page.wait_for_selector(".view #error:has-text('氢')")  # beside the rules, and not an option
    page.fill("#text", 'IF 乙炔 > 70 THEN arc\nIF H2 > 50 THEN ">=85 °C"\nELSE 正常\n')
    page.click("#start")
    assert page.inner_text("#score b") == "100.0%"
    assert page.is_visible("#optimistic")
    assert fits(page, "#start")

    # A new file, which names a column otherwise.
    page.goto(f"{workbench.home}use/study-1")
    page.set_input_files("#new-table", "new.csv")
    page.select_option('[name="column:H2"]', "hydrogen")
    page.click("#classify")
    answers = downloaded(page, "a:text-is('answers.csv')").read_bytes()
    assert len(read_table(downloaded(page, "#workbook"))["prediction"]) == 80
    page.click("#tab-files")
    repeat(page, gridsift)
    assert answers == Path("answers.csv").read_bytes()
    page.go_back()
    page.go_back()
    page.click("#evaluate")
    assert "right" in headline(page)
    assert not page.is_visible("#optimistic")

    # The report follows the switch of language.
    page.click("#language")
    page.frame_locator("#report").locator("html[lang^=zh]").wait_for()
    assert page.inner_text("#tab-report") == "报告"

    # After a restart all is listed, with what the command line wrote there.
    workbench.close()
    Path("gridsift-study").rename(folder / "typed")
    page = workbench.open("en")
    names = {"study-1", "study-2", "evaluation-1", "evaluation-2", "answers-1", "typed"}
    assert set(page.locator("#runs a").all_inner_texts()) == names
    page.click("text=typed")
    assert "“fault”" in headline(page)


def test_from_a_folder_of_recordings_to_verdicts_in_chinese(workbench, gridsift):
    rng, time = np.random.default_rng(0), np.arange(200)
    for label, period in (("电晕", 8), ("沿面 放电", 30)):
        Path("录波", label).mkdir(parents=True)
        for k in range(4):
            volts = rng.normal(0, 0.01, 20_000)
            for start in range(1000, 19_000, 2000):
                volts[start : start + 200] += np.exp(-time / 30) * np.sin(2 * np.pi * time / period)
            np.save(Path("录波", label, f"{k}.npy"), volts)
    page = workbench.open("zh-CN")
    page.set_input_files("#open-recordings", "录波")
    assert "采样率" in page.inner_text(".field:has(#rate) #error")
    page.fill("#rate", "100M")
    assert "100 MS/s" in page.inner_text("#recordings")
    assert set(page.locator("#classes .name").all_inner_texts()) == {"电晕", "沿面 放电"}
    page.click("#more summary")
    page.fill("#trees", "20")
    page.click("#start")
    assert "准确率" in headline(page)
    page.click("#tab-files")
    repeat(page, gridsift, "--jobs", "1")
    assert (workbench.folder / "study-1/model.json").read_bytes() == Path(
        "gridsift-study/model.json"
    ).read_bytes()

    page.click("#tab-use")
    page.set_input_files("#new-files", ["录波/电晕/0.npy", "录波/沿面 放电/1.npy"])
    page.wait_for_selector("#recordings")
    page.click("#classify")
    page.wait_for_selector("#workbook")
    assert page.locator(".answers td.target").all_inner_texts() == ["电晕", "沿面 放电"]


def test_review_the_demos_grid_and_teach_it_in_chinese(workbench, gridsift):
    page = workbench.open("zh-CN")
    page.click("#demo-grid")
    assert "电压等级" in page.inner_text("#size")
    page.click("#start")
    report = page.frame_locator("#report")
    report.locator("#rows tr").nth(1).click()
    chosen = report.locator("#chosen-name").inner_text()
    page.click("#tab-review")
    page.go_back()  # to the report as it was left
    assert report.locator("#chosen-name").inner_text() == chosen
    page.click("#tab-review")
    page.wait_for_selector("#diagram svg")
    assert fits(page, "#try")
    review, first = page.url, page.inner_text("h1 .muted")
    assert "未知" in page.inner_text("#answer")

    # A second tab adds to the first one's decisions, and a double click decides one level.
    other = page.context.new_page()
    other.goto(f"{review}?show=all")
    other.locator("#levels a").last.click()
    other.dblclick("#confirm", delay=150)
    other.wait_for_selector("#try:enabled")
    other.close()
    page.keyboard.press("Tab")
    page.keyboard.type(f"我们的 {MARKUP}")
    page.keyboard.press("Enter")
    page.click("#try:has-text('(2)')")
    assert page.inner_text("#changes").count(f"我们的 {MARKUP}") == 4
    repeat(page, gridsift)
    assert (
        Path("recognizer.json").read_bytes()
        == (workbench.folder / "teaching-1/recognizer.json").read_bytes()
    )

    page.click("#teach")
    page.wait_for_selector("#taught")
    schemes = pd.read_csv(workbench.folder / "wiring-2/schemes.csv", index_col="level_id")["scheme"]
    assert schemes[first] == f"我们的 {MARKUP}"
    page.goto(f"{workbench.home}data/grid-demo")
    assert page.input_value("#recognizer") == "teaching-1"


def test_a_first_run_shows_its_compiling_and_can_be_cancelled_or_cut_off(workbench, tmp_path):
    gases(0).to_csv(table := tmp_path / "gases.csv", index=False)
    page = workbench.open("en", NUMBA_CACHE_DIR=str(tmp_path / "empty"))
    page.set_input_files("#open-table", table)
    page.wait_for_selector("#target")
    page.click("#more summary")
    page.fill("#trees", "100000")
    page.click("#start")
    assert "Compiling for this computer" in page.inner_text("#compiling")
    home = page.context.new_page()
    home.goto(workbench.home)
    assert "Running" in home.inner_text("#runs")
    page.click("#cancel")
    home.wait_for_selector("#runs :text('Cancelled')")  # the list follows by itself
    assert page.inner_text("#state") == "Cancelled"
    assert workbench.folders() == ["data"]
    assert list((workbench.folder / ".gridsift-app/work").iterdir()) == []

    page.click("#again")
    page.wait_for_selector("#progress")
    workbench.close()
    page = workbench.open("en")
    assert "Cut off" in page.inner_text("#runs")
    page.click("text=study-1")
    page.click("#change")
    assert page.input_value("#trees") == "100000"
