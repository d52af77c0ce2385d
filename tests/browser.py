"""Reports in headless Chromium. The ``show`` fixture opens a page."""

import shutil

import pytest

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]

# Chart labels that leave their picture or cover each other, and a page wider than its window.
_LAYOUT_FAULTS = """() => {
  const faults = [], root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) faults.push("the page scrolls sideways");
  for (const svg of document.querySelectorAll(".chart svg")) {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")]
      .map(t => [t.textContent, t.getBoundingClientRect(), t.outerHTML.includes("rotate(-45")]);
    labels.forEach(([text, a, slanted], i) => {
      const beyond = [frame.left - a.left, a.right - frame.right,
                      frame.top - a.top, a.bottom - frame.bottom];
      if (Math.max(...beyond) > 1) faults.push(`cut off: ${text}`);
      for (const [other, b, alike] of labels.slice(0, i)) {
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        const parallel = slanted && alike;  // their boxes overlap, and their letters do not
        if (across > 2 && down > 2 && !parallel) faults.push(`overlap: ${text} | ${other}`);
      }
    });
  }
  return faults;
}"""


def layout_faults(page):
    return page.evaluate(_LAYOUT_FAULTS)


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium")
    if path is None:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        yield browser
        browser.close()


@pytest.fixture
def show(chromium, tmp_path):
    """Open HTML from a file, and return Playwright's page.

    A console error, a dialog or a request for anything else fails the test.
    """
    context = chromium.new_context(viewport={"width": 1200, "height": 800}, offline=True)
    context.set_default_timeout(20_000)
    faults = []

    def open_page(html):
        file = tmp_path / f"page-{len(context.pages)}.html"
        file.write_text(html, encoding="utf-8")
        own = (file.as_uri(), "data:", "about:")
        page = context.new_page()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(file.as_uri())
        return page

    yield open_page
    context.close()
    assert faults == []
