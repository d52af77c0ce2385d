"""The commands and the code that the manual shows run as they are written."""

import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner

from gridsift.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.M | re.S)


def examples(page):
    """Each Python block, and each line of a shell block that runs gridsift."""
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield text
        else:
            lines = (shlex.split(line, comments=True) for line in text.splitlines())
            yield from (words[1:] for words in lines if words[:1] == ["gridsift"])


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with chdir(folder):
        return folder / "gridsift-demo", CliRunner().invoke(main, "demo", catch_exceptions=False)


def test_the_demo_runs_both_jobs_and_says_that_its_data_is_simulated(demo):
    folder, ran = demo
    assert ran.exit_code == 0
    assert "simulated" in ran.stdout
    assert "simulated" in (folder / "study" / "report.html").read_text(encoding="utf-8")
    assert (folder / "wiring" / "schemes.csv").exists()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page))], ids=lambda p: p.name
)
def test_the_examples_run(page, demo, gridsift):
    shutil.copytree(demo[0], "gridsift-demo")
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, page.name, "exec"), names)
        elif example != ["demo"] and example[:1] != ["app"]:  # which would serve for ever
            ran = gridsift(*example)
            assert ran.exit_code == 0, f"{example}: {ran.stderr}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
