"""The site in headless Chromium, served under a sub-path as Pages serves it.

The tests share one site, built by two nights of made-up results, and one tab.
"""

import os
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright
from publishing import MARKUP, NIGHT, classes, command, declare, planned, put
from sandbox import Sandbox

from leoflow_compat.config.project import Project
from leoflow_compat.results.inputs import Inputs

REPOSITORY = "https://forge.example/our/repo"
PAGES = (
    "index.html?q=hook",
    "lanes.html",
    "airflow-3.3.html",
    "guide.html",
    "providers/google-3.3.html",
    "cells/redis-3.3.html",
    "cells/postgres-3.3-upstream.html",
)
MATRIX = """
[[airflow]]
version = "3.0.6"
released = 2025-08-29T00:00:00Z
[[airflow]]
version = "3.1.8"
released = 2026-03-11T00:00:00Z
[[airflow]]
version = "3.3.2"
released = 2026-09-17T00:00:00Z
leoflow = ["0.4.3 to 0.5"]
[[airflow]]
version = "3.4.1"
released = 2026-12-11T00:00:00Z
[upstream]
tiers = ["official"]
minors = ["3.3"]
[sweep]
minors = ["3.3"]
"""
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
  const pairs = [...document.querySelectorAll("body *:not(.none *, .unseen)")]
    .filter((node) => [...node.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
    .map((node) => `${getComputedStyle(node).color}|${behind(node)}`);
  return Math.min(...[...new Set(pairs)].map((pair) => pair.split("|").map(light))
    .map(([text, ground]) => Math.max(text / ground, ground / text)));
}"""
SPILT = """() => [...document.querySelectorAll("html, .cell, .scroll")]
  .filter((node) => node.scrollWidth > node.clientWidth).map((node) => node.className)"""


def excused(name, why):
    gap = "Fails on real Airflow too."
    cause = {"kind": "upstream", "message": f"{gap} {why}"}
    return {"name": name, "outcome": "failed", "message": why, "gap": gap, "cause": cause}


def put_night(root, is_second):
    folder = root / NIGHT / "shards"

    def sweep(provider, status="pass", **fields):
        put(folder, f"{provider}-3.3-sweep", status, evidence="imports only", **fields)

    gcs = classes("google.cloud.hooks.gcs", "GCSHook", level="emulator")
    s3 = classes("amazon.aws.hooks.s3", "S3Hook", level="emulator", types=["aws"])
    hook = classes("postgres.hooks.postgres", "PostgresHook", level="real server")
    for cell, version in {"3.2": "6.7.0", "3.3": "7.0.2", "3.3-latest": "7.1.2"}.items():
        put(folder, f"postgres-{cell}", version=version, classes=hook)
    counts = {"passed": 149, "failed": 2}
    put(
        folder,
        "postgres-3.3-upstream",
        evidence="unit tests",
        tests=counts,
        reference={"status": "confirmed", "tests": counts},
        rates={"hooks": {"shim": 133, "airflow": 133, "total": 135}},
        cases=[excused(f"test_asset[{n}]", "No database.") for n in range(2)],
    )
    put(folder, "amazon-3.3", evidence="emulator", classes=s3)
    put(
        folder,
        "google-3.3",
        evidence="emulator",
        classes=gcs,
        tests={"passed": 17},
        reference={"status": "confirmed", "tests": {"passed": 16, "failed": 1}},
        cases=[{"name": "test_adc", "outcome": "passed", "departure": "It finds a project."}],
    )
    operators = [f"BigQuery{verb}Operator" for verb in "ABCDEFGH"]
    sweep(
        "google",
        classes=[
            *classes("google.cloud.hooks.gcs", "GCSHook"),
            *classes("google.cloud.hooks.bigquery", "BigQueryHook", types=["gcpbigquery"]),
            *classes("google.cloud.operators.bigquery", *operators),
        ],
    )
    wasb = classes("microsoft.azure.hooks.wasb", "WasbHook", types=["wasb"])
    sweep("microsoft-azure", classes=wasb)
    sweep("apache-hdfs", "known-gap", cases=[excused("(install)", "A package has no wheel.")])
    sweep(
        "odbc",
        "known-gap",
        cases=[excused("import airflow.providers.odbc.hooks.odbc", "No libodbc.so.2.")],
        rates={"hooks": {"shim": 0, "airflow": 0, "total": 1}},
        classes=classes("odbc.hooks.odbc", "OdbcHook", level="does not import"),
    )
    put(folder, "redis-3.0", inputs={"airflow": "3.0.0"})
    put(folder, "redis-3.1", "error")
    put(folder, "redis-3.4", "known-gap")
    put(folder, "redis-3.2", "pass" if is_second else "fail")
    put(folder, "redis-3.3-latest", version="2.0")
    put(folder, "redis-3.3", inputs={"shim": "before"})
    if is_second:
        changed = {"driver": "2.0", "inputs": {"shim": Inputs(Project(root)).shim.digest}}
        put(folder, "redis-3.3", "fail", text=MARKUP + "x" * 300, **changed)
        (folder / "amazon-3.2.json").unlink()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """What the server serves: the site is in site/."""
    box = Sandbox(tmp_path_factory.mktemp("site") / "project")
    declare(box, ["postgres", "redis"], ["amazon", "google"])
    box.replace("matrix.toml", "05:21:00Z", '05:21:00Z\nleoflow = ["0.0 to 0.4.2"]')
    box.append("matrix.toml", MATRIX)
    box.write("locks/providers.txt", "apache-hdfs\ngoogle\nmicrosoft-azure\nodbc\n")
    actions = {"GITHUB_SERVER_URL": "https://forge.example", "GITHUB_REPOSITORY": "our/repo"}
    for is_second in (False, True):
        command(box, "nightly", "plan")
        for cell in planned(box):
            put(box.root / NIGHT / "shards", cell)
        put_night(box.root, is_second)
        command(box, "nightly", "report", **actions)
    return box.root


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}/site/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    programs = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    program = next(filter(None, programs), None)
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Install Chromium.")
    with sync_playwright() as playwright:
        # No name resolves, so neither the site nor the browser itself can reach anything else.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=program, args=[rules, "--no-proxy-server"])


@pytest.fixture(scope="module")
def tab(browser, address, folder):
    """With its faults: an error, a dialog, a missing file, or a request outside the site."""
    page = browser.new_page(base_url=address, permissions=["clipboard-read", "clipboard-write"])
    page.set_default_timeout(15_000)
    faults, own = [], (address, (folder / "site").as_uri())
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
    return page, faults


@pytest.fixture
def page(tab):
    page, faults = tab
    faults.clear()
    page.set_viewport_size({"width": 1200, "height": 800})
    yield page
    assert faults == []


def search(page, text):
    page.get_by_role("searchbox").fill(text)


def providers(page):
    return sorted(set(page.locator(".grid tbody th a:visible").all_inner_texts()))


def found_classes(page):
    return page.locator(".matches a:visible").all_inner_texts()


def text(page, selector="main"):
    return " ".join(page.locator(selector).first.inner_text().split())


def copied(page, name):
    page.locator(f"#{name} + button").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def test_search_takes_whatever_a_dag_author_has_and_shows_the_match(page):
    page.goto("./")
    for typed, provider, first_class, why in [
        ("S3Hook", "amazon", "S3Hook", "has S3Hook"),
        (" s3 hook", "amazon", "S3Hook", "has S3Hook"),
        ('S3Hook(aws_conn_id="x")', "amazon", "S3Hook", "has S3Hook"),
        ("aws", "amazon", "S3Hook", "connection type aws"),
        ("aws_default", "amazon", "S3Hook", "connection type aws"),
        ("airflow.providers.amazon.aws.hooks.s3", "amazon", "S3Hook", "has S3Hook"),
        ("from airflow.providers.amazon.aws.hooks.s3 import S3Hook as S", "amazon", "S3Hook", ""),
        ("BigQueryHook", "google", "BigQueryHook", "has BigQueryHook"),
        ("bigquery", "google", "BigQueryHook", "known for bigquery"),
        ("wasb", "microsoft-azure", "WasbHook", "connection type wasb"),
        ("postgresql", "postgres", None, "known for postgresql"),
        ("postgresql://db:5432/sales", "postgres", None, "known for postgresql"),
        ("- apache-airflow-providers-postgres[pandas]==6.7.0", "postgres", None, ""),
        ("apache-airflow[microsoft.azure]", "microsoft-azure", None, ""),
        ("airflow.providers.microsoft.azure", "microsoft-azure", None, ""),
        ("apache-airflow-providers-micro", "microsoft-azure", None, ""),
        ("connectors: [redis]", "redis", None, ""),
        ("gcp bigquery hook", "google", "BigQueryHook", ""),
        ("airflow.providers.google.cloud.operators.bigquery", "google", "BigQueryAOperator", ""),
        ("redis>=4", "redis", None, ""),
    ]:
        search(page, typed)
        assert providers(page) == [provider], typed
        assert found_classes(page)[:1] == ([first_class] if first_class else []), typed
        assert why in text(page, ".grid tbody th:visible"), typed


def test_search_takes_several_names_and_owns_up_to_a_near_miss(page):
    page.goto("./")
    search(page, "GCSHook, S3Hook")
    assert sorted(found_classes(page)) == ["GCSHook", "S3Hook"]
    search(page, "PostgresOperator")
    assert providers(page) == ["postgres"]
    assert "Nothing has that very name" in text(page, "output")
    for absent in ("absent", "yaop", "apache-airflow-providers-query", MARKUP, "(["):
        search(page, absent)
        assert providers(page) == []
    page.get_by_role("button", name="Clear the filters").click()
    search(page, "bigquery")
    assert (len(found_classes(page)), text(page, "output")) == (6, "9 classes, 1 provider")
    page.get_by_role("button", name="Show more classes").click()
    assert len(found_classes(page)) == 9


def test_the_keyboard_alone_goes_from_a_class_to_the_pin_for_a_release(page):
    page.goto("./")
    page.keyboard.press("/")
    page.keyboard.type("PostgresHook")
    assert "ran it against a real server. Pin postgres 7.0.2" in text(page, ".matches li")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    assert "Pin postgres 6.7.0" in text(page, ".matches li")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator(":focus")).to_have_css("outline-style", "solid")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("postgres on Leoflow 0.0 to 0.4.2")
    expect(page.locator(":target")).to_contain_text("PostgresHook")
    assert copied(page, "yaml") == "dependencies:\n  - apache-airflow-providers-postgres==6.7.0"


def test_a_pass_says_which_classes_it_rests_on_and_its_words_are_explained(page):
    page.goto("cells/google-3.3.html")
    assert "pass emulator, 1 of 10 classes" in text(page, ".title")
    page.get_by_role("link", name="GCSHook").click()
    expect(page.locator(":target")).to_contain_text("someone else's emulator")
    expect(page.get_by_role("row", name="BigQueryHook")).to_contain_text("no passing test ran it")
    for word in ("Evidence", "Tier"):
        page.goto("cells/google-3.3.html")
        page.get_by_role("link", name=word, exact=True).click()
        expect(page.locator(":target")).to_contain_text(word)


def test_the_front_page_opens_with_the_last_nightly(page):
    page.goto("./")
    news = text(page, "main > section")
    assert re.match(r"Last nightly 20\d\d-\d\d-\d\d \d\d:\d\d UTC\. It ran 45 of 46 cells", news)
    assert "1 newly broken redis-3.3: <script>alert(1)</script>" in news
    assert "The shim changed. driver 1.0 → 2.0. 1 lost amazon-3.2 1 fixed redis-3.2" in news
    page.get_by_role("link", name="redis-3.3", exact=True).click()
    since = page.locator("section", has_text="Since it was last green").get_by_role("listitem")
    expect(since).to_have_text(["The shim changed.", "driver 1.0 → 2.0"])


def test_each_count_says_whose_it_is_and_why_it_differs(page):
    page.goto("cells/google-3.3.html")
    assert "On the shim 17 0 0 On real Airflow 16 1 0" in text(page)
    assert "The counts differ by 1" in text(page)
    page.get_by_text("differs from Airflow on purpose (1)").click()
    assert "test_adc Departs from Airflow: It finds a project." in text(page)
    page.goto("cells/postgres-3.3-upstream.html")
    assert "each test that fails here fails on real Airflow too" in text(page)
    assert "Fails on real Airflow too. (2) test_asset[0] No database. test_asset[1]" in text(page)
    assert "Pass on real Airflow Of those, on the shim Hook tests 135 133 133" in text(page)


def test_weak_evidence_has_other_words_and_colours_in_the_grid_and_on_a_badge(page):
    cells = ["postgres-3.3", "google-3.3", "postgres-3.3-upstream", "microsoft-azure-3.3-sweep"]
    page.goto("airflow-3.3.html")
    links = [page.locator(f'.cell[href="cells/{cell}.html"] .status') for cell in cells]
    assert len({link.evaluate("node => getComputedStyle(node).color") for link in links}) == 4
    assert links[-1].inner_text() == "imports"
    badges = [page.request.get(f"badges/cells/{cell}.svg").text() for cell in cells]
    assert len({re.findall(r'fill="(#\w{6})"', badge)[1] for badge in badges}) == 4
    assert "on Leoflow 0.4.3 to 0.5: imports only" in badges[-1]


def test_a_badges_markdown_has_the_whole_addresses(page, address):
    page.goto("providers/google-3.3.html?q=gcs")
    image, link = re.fullmatch(r"\[!\[.+\]\((.+)\)\]\((.+)\)", copied(page, "markdown")).groups()
    assert link == f"{address}providers/google-3.3.html"
    assert image.startswith(address)
    assert "pass, emulator (1 of 10 classes)" in page.request.get(image).text()


@pytest.mark.parametrize(
    ("provider", "words", "reason"),
    [
        ("apache-hdfs", "does not install", "A package has no wheel."),
        ("odbc", "does not import", "No libodbc.so.2."),
    ],
)
def test_what_cannot_be_used_has_a_reason_and_no_pin(page, provider, words, reason):
    for name in (f"providers/{provider}-3.3.html", f"cells/{provider}-3.3-sweep.html"):
        page.goto(name)
        assert words in text(page, ".title")
        assert reason in text(page, ".pin, .note")
        expect(page.locator("#yaml")).to_have_count(0)


def test_the_address_the_filters_and_the_counts_agree_through_links_and_back(page, address):
    status = page.get_by_role("combobox", name="Status")
    page.goto("lanes.html")
    search(page, "redis")
    page.get_by_role("navigation", name="Lanes").get_by_text("Latest").click()
    status.select_option("fail")
    assert page.url == f"{address}lanes.html?q=redis&status=fail#latest"
    assert text(page, ".tally:visible") == "fail 1"
    page.go_back()
    assert page.url == f"{address}lanes.html?q=redis"
    expect(status).to_have_value("")
    assert text(page, ".tally:visible") == "pass 1 known gap 1 fail 1 error 1 stale 1"

    page.get_by_role("combobox", name="Your release").select_option("3.2")
    page.get_by_role("link", name="Airflow 3.3").first.click()
    page.get_by_role("link", name="redis-3.3: fail").click()
    page.get_by_role("link", name="Providers").first.click()
    expect(page).to_have_url(f"{address}index.html?q=redis&airflow=3.2")
    expect(page.get_by_role("status")).to_have_text("1 provider")
    page.get_by_role("link", name="redis", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("redis on Leoflow 0.0 to 0.4.2")


def test_one_pin_is_recommended_and_the_command_and_the_manual_are_a_link_away(page):
    page.goto("cells/postgres-3.3-latest.html")
    expect(page.locator("#yaml")).to_have_count(0)
    page.get_by_role("link", name="Pin 7.0.2 on Leoflow 0.4.3 to 0.5").click()
    expect(page.locator("#yaml")).to_contain_text("postgres==7.0.2")
    manual = page.get_by_role("link", name="Manual")
    expect(manual).to_have_attribute("href", f"{REPOSITORY}/blob/HEAD/README.md")
    page.get_by_role("link", name="Check your DAG").click()
    assert copied(page, "install").startswith(f"pipx install git+{REPOSITORY}\n")


def test_search_works_on_disk_and_from_a_documented_address(page, folder):
    page.goto(f"{(folder / 'site').as_uri()}/index.html?tier=official&status=fail&airflow=9")
    assert providers(page) == ["redis"]
    page.get_by_role("combobox", name="Status").select_option("")
    search(page, "hook")
    assert found_classes(page) == ["PostgresHook"]


def test_it_reads_without_javascript_and_without_colour(browser, address):
    page = browser.new_page(java_script_enabled=False, forced_colors="active")
    page.goto(address)
    expect(page.get_by_role("search")).to_be_hidden()
    words = set(page.locator(".cell .status:visible").all_inner_texts())
    assert words >= {"pass", "imports", "known gap", "does not install", "stale", "not run"}
    page.get_by_role("link", name="redis on 3.3, Locked: fail").click()
    expect(page.locator(".note")).to_contain_text("<script>alert(1)</script>")
    page.goto(address)
    page.get_by_role("link", name="google", exact=True).click()
    expect(page.get_by_role("row", name="BigQueryHook")).to_be_visible()
    page.close()


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_legible_in_both_schemes_and_at_every_width(page, name):
    page.goto(name)
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(LEAST_CONTRAST) >= 4.5
        is_dark = page.evaluate("getComputedStyle(document.body).color.match(/\\d+/)[0] > 128")
        assert is_dark == (scheme == "dark")
    for width in (320, 810, 1100):
        page.set_viewport_size({"width": width, "height": 400})
        assert page.evaluate(SPILT) == [], width
