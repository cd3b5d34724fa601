import csv
import io
import os
import shutil
import subprocess
from pathlib import Path

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--no-pings"]


@pytest.fixture(scope="package")
def chromium():
    program = shutil.which("chromium")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium):
    """Opens a saved page. The test fails on any console error, dialog or further request."""
    context = chromium.new_context(offline=True)
    context.set_default_timeout(10_000)
    opened, faults = set(), []
    context.on("request", lambda request: request.url in opened or faults.append(request.url))
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))

    def open_page(path, width=1280):
        opened.add(path.as_uri())
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture
def downloaded():
    """Gives the rows of the CSV file that the button of a table, named by a selector, saves."""

    def downloaded(page, table):
        with page.expect_download() as started:
            page.locator(f"{table} .download").first.click()
        data = Path(started.value.path()).read_bytes()
        assert data.startswith(b"\xef\xbb\xbf")
        return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))

    return downloaded


@pytest.fixture
def printed():
    """Gives the text of a page as printed on A4, with no spaces."""
    if shutil.which("pdftotext") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pdftotext is not on the PATH")

    def printed(page):
        pdf = page.pdf(prefer_css_page_size=True)
        run = subprocess.run(
            ["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True, check=True
        )
        return "".join(run.stdout.decode().split())

    return printed


# WCAG 2's contrast ratio of each visible text against the nearest painted background.
FAINT_TEXTS = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (c) => ((c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const behind = (node) => {
    const colour = node ? channels(getComputedStyle(node).backgroundColor) : [255, 255, 255];
    return colour[3] === 0 ? behind(node.parentElement) : colour;
  };
  const hasText = (node) => [...node.childNodes].some((c) => c.nodeType === 3 && c.data.trim());
  return [...document.body.querySelectorAll("*")]
    .filter((node) => hasText(node) && node.checkVisibility())
    .filter((node) => {
      const style = getComputedStyle(node);
      const ink = channels(node instanceof SVGElement ? style.fill : style.color);
      const ratio = light(ink) / light(behind(node));
      return Math.max(ratio, 1 / ratio) < 4.5;
    })
    .map((node) => node.outerHTML.slice(0, 100));
}"""
OVERHANG = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
A4_PIXELS = 703  # 210 mm, less the margins


@pytest.fixture
def assert_readable():
    """Checks a page's contrast, and that it is no wider than a phone, or than A4 when printed."""

    def assert_readable(page):
        size = page.viewport_size
        assert page.evaluate(FAINT_TEXTS) == []
        for media, width in (("screen", 390), ("print", A4_PIXELS)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 900})
            page.evaluate(
                "new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))"
            )
            assert page.evaluate(OVERHANG) == 0, media
        page.emulate_media(media="null")
        page.set_viewport_size(size)

    return assert_readable
