"""The site in headless Chromium, opened from disk."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from publishing import MARKUP, command, declare, put

PAGES = ("index.html", "airflow-3.2.html", "cells/beta-3.2.html")
# The lowest contrast, as WCAG defines it, between visible text and what lies behind it.
LEAST_CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const light = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll("body *:not([aria-hidden], .unseen)")]
    .filter((node) => [...node.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
    .map((node) => light(getComputedStyle(node).color) / light(behind(node)))
    .map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


@pytest.fixture(scope="module")
def browser():
    programs = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    program = next(filter(None, programs), None)
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Install Chromium.")
    with sync_playwright() as playwright:
        # No name resolves, so neither the site nor the browser itself can reach anything.
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=program, args=arguments)


@pytest.fixture
def visit(browser, sandbox):
    """Opens a page. The test fails if it logs an error or asks for anything but a file."""
    declare(sandbox, ["alpha", "beta"], ["dbt-cloud", "delta"])
    for version in ("3.0.6", "3.1.8", "3.3.2", "3.4.1"):
        entry = f'[[airflow]]\nversion = "{version}"\nreleased = 2026-01-01T00:00:00Z'
        sandbox.append("matrix.toml", entry)
    results = sandbox.root / "reports/results"
    put(results, "alpha-3.2")
    put(results, "alpha-3.1", inputs={"airflow": "3.1.0"})
    put(results, "beta-3.2", "fail", text=MARKUP + "x" * 300)
    put(results, "dbt-cloud-3.2", "known-gap")
    put(results, "delta-3.2", "error")
    command(sandbox, "site")
    faults, pages = [], []

    def open_page(name, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda r: r.url.startswith("file:") or faults.append(r.url))
        page.goto(f"{(sandbox.root / 'site').as_uri()}/{name}")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def providers(page):
    names = page.locator("tbody th:visible").all_text_contents()
    return sorted({name.split()[0] for name in names})


def test_search_and_filters_narrow_the_grid_and_survive_a_reload(visit):
    page = visit("index.html")
    for typed in (" DBT", "apache-airflow-providers-dbt-cloud", "airflow.providers.dbt.cloud"):
        page.get_by_label("Search providers").fill(typed)
        assert providers(page) == ["dbt-cloud"]
    page.get_by_label("Search providers").fill("absent")
    page.get_by_role("button", name="Clear the filters").click()
    page.get_by_role("combobox", name="Tier").select_option("official")
    assert providers(page) == ["alpha", "beta"]
    page.get_by_role("combobox", name="Status").select_option("fail")
    page.reload()
    assert providers(page) == ["beta"]
    expect(page.get_by_role("status")).to_have_text("1 provider")


def test_the_keyboard_alone_finds_and_opens_a_cell(visit):
    page = visit("index.html")
    page.keyboard.press("/")
    page.keyboard.type("beta")
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator(":focus").get_attribute("href") == "cells/beta-3.2.html":
            break
    expect(page.locator(":focus")).to_have_css("outline-style", "solid")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("beta on Airflow 3.2")
    page.get_by_text("Installed packages").press("Enter")
    expect(page.get_by_text("driver==1.0")).to_be_visible()


def test_the_lines_for_leoflow_yaml_can_be_copied(visit):
    page = visit("cells/alpha-3.2.html", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").endswith("providers-alpha==1.2.3")


def test_it_reads_without_javascript_and_without_colour(visit):
    page = visit("index.html", java_script_enabled=False, forced_colors="active")
    expect(page.get_by_role("search")).to_be_hidden()
    words = page.locator(".cell .status:visible").all_inner_texts()
    assert set(words) == {"pass", "known gap", "fail", "error", "stale", "not run"}
    page.get_by_role("link", name="beta-3.2: fail").click()
    expect(page.locator(".note")).to_contain_text("<script>alert(1)</script>")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_is_legible_at_every_width(visit, scheme):
    for name in PAGES:
        page = visit(name, color_scheme=scheme)
        assert page.evaluate(LEAST_CONTRAST) >= 4.5
        is_dark = page.evaluate("getComputedStyle(document.body).color.match(/\\d+/)[0] > 128")
        assert is_dark == (scheme == "dark")
        for width in (320, 390, 810, 1100):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width, name
            spilt = "cells => cells.filter(c => c.scrollWidth > c.clientWidth).length"
            assert page.locator(".cell, .scroll").evaluate_all(spilt) == 0, (name, width)
