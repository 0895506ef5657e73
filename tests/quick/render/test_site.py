"""The site's files, read without a browser."""

import json
import os
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
import yaml
from publishing import MARKUP, classes, command, declare, put
from sandbox import REPOSITORY

from leoflow_compat.config.project import Project
from leoflow_compat.render.site import search


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.ids, self.text = [], [], [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, [name for name, _ in attributes]))
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.ids += [value for name, value in attributes if name == "id"]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def results(sandbox):
    declare(sandbox)
    return sandbox.root / "reports/results"


def text_of(sandbox, name):
    return Page(sandbox.root / "site" / name).text


def test_every_link_is_to_a_file_and_an_anchor_of_the_site(sandbox):
    sandbox.copy("matrix.toml", "locks/providers.txt")
    hook = classes("redis.hooks.redis", "RedisHook", level="real server")
    put(sandbox.root / "reports/results", "redis-3.3", classes=hook)
    command(sandbox, "site")
    site = (sandbox.root / "site").resolve()
    pages = {path: Page(path) for path in site.rglob("*.html")}
    links = {
        (Path(os.path.normpath(path.parent / (link.path or path.name))), link.fragment)
        for path, page in pages.items()
        for link in map(urlsplit, set(page.links))
    }
    assert set(pages) <= {file for file, _ in links} <= set(site.rglob("*"))
    assert [anchor for file, anchor in links if anchor and anchor not in pages[file].ids] == []
    assert [path for path, page in pages.items() if len(set(page.ids)) < len(page.ids)] == []
    assert not re.search(r"url\(|@import", sandbox.read("site/site.css"))


def test_common_names_are_of_real_providers():
    project = Project(REPOSITORY)
    assert set(search.common_names()) <= {*project.official_providers, *project.matrix.providers}


def test_the_manual_is_linked_in_the_repository_or_else_in_the_clone(sandbox, results):
    def manual():
        links = Page(sandbox.root / "site/guide.html").links
        return {link for link in links if link.endswith(".md")}

    command(sandbox, "site")
    assert manual() == set()
    sandbox.copy("README.md", "docs/tutorial.md")
    command(sandbox, "site")
    assert manual() == {"../README.md", "../docs/tutorial.md"}
    assert "../../README.md" in Page(sandbox.root / "site/cells/alpha-3.2.html").links
    command(sandbox, "site", "--repository=https://forge.example/a/b.git")
    assert "https://forge.example/a/b/blob/HEAD/README.md" in manual()
    for wrong in ("javascript:alert(1)", "https://forge.example/a/b;id"):
        assert "must look like" in command(sandbox, "site", f"--repository={wrong}", status=2)


@pytest.fixture
def lanes(sandbox, results):
    """Gives alpha a cell in the lanes of unit tests and imports too."""
    sandbox.write("locks/providers.txt", "alpha\n")
    sandbox.append("matrix.toml", '[upstream]\ntiers = ["official"]\nminors = ["all"]')
    sandbox.append("matrix.toml", '[sweep]\nminors = ["all"]')


NO_INSTALL = {"status": "known-gap", "text": "(install)"}
STALE = {"inputs": {"airflow": "3.2.1"}}


@pytest.mark.parametrize(
    ("cells", "pin"),
    [
        ({"": {}, "-latest": {}, "-upstream": {}, "-sweep": {}}, "1"),
        ({"": STALE, "-latest": {}}, "1"),
        ({"": {"status": "fail"}, "-latest": {}}, "2"),
        ({"": {"status": "error"}, "-sweep": {}}, "4"),
        ({"": {"status": "fail"}, "-latest": {"version": "1"}}, None),
        ({"": {"status": "fail"}, "-latest": STALE}, None),
        ({"": {"status": "fail"}, "-upstream": {}, "-sweep": {}}, None),
        ({"": {"evidence": "imports only"}, "-upstream": {}}, "3"),
        ({"-upstream": {"status": "fail"}, "-sweep": {}}, None),
        ({"-upstream": {"status": "known-gap"}, "-sweep": {}}, "4"),
        ({"-upstream": NO_INSTALL, "-sweep": {}}, "4"),
        ({"-upstream": NO_INSTALL, "-sweep": NO_INSTALL}, None),
        ({}, None),
    ],
)
def test_the_pin_is_the_first_that_works_in_the_most_telling_tests(
    sandbox, results, lanes, cells, pin
):
    usual = {
        "": {"version": "1"},
        "-latest": {"version": "2"},
        "-upstream": {"version": "3", "evidence": "unit tests"},
        "-sweep": {"version": "4", "evidence": "imports only"},
    }
    for lane, fields in cells.items():
        put(results, f"alpha-3.2{lane}", **usual[lane] | fields)
    command(sandbox, "site")
    page = text_of(sandbox, "providers/alpha-3.2.html")
    assert re.findall(r"providers-alpha==(\d)", page) == ([pin] if pin else [])
    assert ("No version to recommend" in page) == (pin is None)


def test_only_a_sweep_can_say_how_many_classes_there_are(sandbox, results, lanes):
    put(results, "alpha-3.2", classes=classes("alpha.hooks.a", "AHook", level="real server"))
    command(sandbox, "site")
    assert "real server, 1 class" in text_of(sandbox, "cells/alpha-3.2.html")
    assert "may have more" in text_of(sandbox, "providers/alpha-3.2.html")
    found = classes("alpha.hooks.a", "AHook", "BHook")
    put(results, "alpha-3.2-sweep", evidence="imports only", classes=found)
    command(sandbox, "site")
    assert "real server, 1 of 2 classes" in text_of(sandbox, "cells/alpha-3.2.html")
    assert "may have more" not in text_of(sandbox, "providers/alpha-3.2.html")


def test_a_class_that_does_not_import_names_what_it_needs(sandbox, results, lanes):
    cause = {"kind": "dependency", "message": "Add it to needs.", "missing": {"name": "paramiko"}}
    case = {"name": "import airflow.providers.alpha.hooks.ssh", "outcome": "failed", "cause": cause}
    found = classes("alpha.hooks.ssh", "SSHHook", level="does not import")
    put(results, "alpha-3.2-sweep", "known-gap", cases=[case | {"gap": "-"}], classes=found)
    command(sandbox, "site")
    assert "does not importIt needs paramiko," in text_of(sandbox, "providers/alpha-3.2.html")


def test_the_page_of_thousands_of_tests_stays_small_and_its_lists_add_up(sandbox, results, lanes):
    kinds = {
        5000: {"outcome": "passed"},
        600: {"outcome": "failed", "gap": "Fails on real Airflow too.", "message": "x" * 900},
    }
    cases = [{"name": f"test_{size}_{n}", **kinds[size]} for size in kinds for n in range(size)]
    tests = {"passed": 5000, "failed": 600}
    rates = {"all": {"shim": 5000, "airflow": 5000, "total": 5593, "uncollected": 7}}
    put(results, "alpha-3.2-upstream", cases=cases, tests=tests, rates=rates)
    command(sandbox, "site")
    assert len(sandbox.read("site/cells/alpha-3.2-upstream.html")) < 60_000
    text = text_of(sandbox, "cells/alpha-3.2-upstream.html")
    assert re.search(r"\(600\).*and 500 more.*\(5000\).*and 4900 more", text, re.DOTALL)
    assert "do not load on real Airflow: 7." in text

    command(sandbox, "report")
    shutil.rmtree(results)
    command(sandbox, "site")
    assert "600 that fail on real Airflow too" in text_of(sandbox, "cells/alpha-3.2-upstream.html")


def test_a_cell_shows_its_evidence_and_the_lines_to_paste(sandbox, results):
    services = {"postgres": {"backend": "container", "version": "18.6"}}
    reference = {"status": "confirmed", "tests": {"passed": 1}}
    put(results, "alpha-3.2", services=services, reference=reference, python="3.11.7")
    command(sandbox, "site")
    text = text_of(sandbox, "cells/alpha-3.2.html")
    for fact in (
        "18.6, container",
        "test_answer",
        "driver==1.0",
        "Everything that passes on",
        "3.11.7",
    ):
        assert fact in text
    snippet = re.search(r'<pre id="yaml">([^<]*)', sandbox.read("site/cells/alpha-3.2.html"))[1]
    assert yaml.safe_load(snippet) == {"dependencies": ["apache-airflow-providers-alpha==1.2.3"]}


def test_a_red_cell_warns_and_a_strange_version_gives_nothing_to_paste(sandbox, results):
    put(results, "alpha-3.2", "fail")
    put(results, "beta-3.2", version="1.0\n  - another-package")
    command(sandbox, "site")
    assert "not known to work" in text_of(sandbox, "cells/alpha-3.2.html")
    assert "dependencies:" not in text_of(sandbox, "cells/beta-3.2.html")


def test_the_committed_record_is_enough(sandbox, results):
    put(results, "alpha-3.2", "fail")
    put(results, "beta-3.2", "known-gap", text="Needs the scheduler.")
    command(sandbox, "report")
    shutil.rmtree(results)
    command(sandbox, "site")
    assert sandbox.read("site/support.json") == sandbox.read("reports/support.json")
    assert "it broke" in text_of(sandbox, "cells/alpha-3.2.html")
    assert "Needs the scheduler." in text_of(sandbox, "cells/beta-3.2.html")


def test_a_stale_result_is_not_shown_as_a_pass(sandbox, results):
    put(results, "alpha-3.2", inputs={"airflow": "3.2.1"})
    command(sandbox, "site")
    assert "alpha-3.2: stale" in text_of(sandbox, "index.html")
    assert "Airflow 3.2: stale" in sandbox.read("site/badges/cells/alpha-3.2.svg")


@pytest.mark.parametrize("damaged", ['{"schema": 1, "ce', '{"schema": 2}'])
def test_an_unreadable_result_is_named_and_not_run(sandbox, results, damaged):
    path = put(results, "alpha-3.2")
    put(results, "beta-3.2")
    command(sandbox, "report")
    path.write_text(damaged)
    assert "alpha-3.2.json" in command(sandbox, "site")
    index = text_of(sandbox, "index.html")
    for words in ("alpha-3.2.json", "alpha-3.2: not run", "beta-3.2: pass"):
        assert words in index
    assert str(sandbox.root) not in index


@pytest.mark.parametrize("status", ["fail", "known-gap", "error"])
def test_markup_stays_text_in_html_and_xml(sandbox, results, status):
    def tags(text):
        services = {text: {"backend": text, "version": text}}
        reference = {"status": "unavailable", "message": text, "fail_only_there": [text]}
        facts = {"services": services, "reference": reference, "provider": text, "python": text}
        facts["classes"] = classes(text, text, level="real server", types=[text])
        put(results, "alpha-3.2", status, text=text, driver=text, version=text, **facts)
        command(sandbox, "site")
        return {page: Page(page).tags for page in (sandbox.root / "site").rglob("*.html")}

    assert tags("plain") == tags(MARKUP)
    junit = ElementTree.fromstring(sandbox.read("site/junit.xml"))
    message = junit.find("testsuite/testcase/*").get("message")
    for text in (message, text_of(sandbox, "cells/alpha-3.2.html")):
        assert '<script>alert(1)</script> <img src="x">' in text
        assert r"\x00\x1b[31m\x0b\ufffe end" in text


def test_junit_is_red_exactly_where_the_cells_are(sandbox, results):
    declare(sandbox, ["good", "gap", "bad", "gated", "error", "lost"])
    put(results, "good-3.2")
    put(results, "gap-3.2", "known-gap")
    put(results, "bad-3.2", "fail")
    put(results, "gated-3.2", "fail", cases=[{"name": "test_one", "outcome": "passed"}])
    put(results, "error-3.2", "error")
    command(sandbox, "site")
    junit = ElementTree.fromstring(sandbox.read("site/junit.xml"))
    found = [[mark.tag for mark in suite.findall("testcase/*")] for suite in junit[:6]]
    assert found == [[], ["skipped"], ["failure"], ["failure"], ["error"], ["error"]]
    assert junit.attrib == {"tests": "13", "failures": "2", "errors": "8", "skipped": "1"}


def test_badges_say_the_status_in_words(sandbox, results):
    put(results, "alpha-3.2")
    put(results, "beta-3.2", "fail")
    command(sandbox, "site")

    def words(name):
        badge = ElementTree.fromstring(sandbox.read(f"site/badges/{name}.svg"))
        return [text.text for text in badge.findall(".//{*}text")]

    assert words("cells/alpha-3.2") == ["alpha on Leoflow's shim, Airflow 3.2", "pass, real server"]
    assert words("airflow-3.2") == ["Providers on Leoflow's shim, Airflow 3.2", "1/2 pass, 1 fail"]
    assert words("tier-official") == ["official providers on Leoflow", "1/2 pass, 1 fail"]
    for evidence, total in [
        ("emulator", "2/2 pass, emulator or better"),
        ("imports only", "1/2 pass, 1 only imported"),
    ]:
        put(results, "beta-3.2", evidence=evidence)
        command(sandbox, "site")
        assert words("tier-official")[1] == total


def test_a_history_file_fills_the_cells_pages(sandbox, results):
    days = {1: "pass", 2: "pass", 3: "fail"}
    points = [{"run": f"2027-01-0{day}T03:00:00Z", "status": s} for day, s in days.items()]
    points[-1]["packages"] = [{"name": "driver", "before": "1", "after": "2"}]
    past = {"schema": 1, "cells": {"alpha-3.2": {"points": points}}}
    sandbox.write("past.json", json.dumps(past))
    command(sandbox, "site", "--history=past.json")
    text = text_of(sandbox, "cells/alpha-3.2.html")
    assert re.search(r"2027-01-03faildriver 1 → 2\s*2027-01-01 to 2027-01-02 2 runspass", text)
    assert "absent.json" in command(sandbox, "site", "--history=absent.json", status=2)


def test_a_history_of_the_first_release_still_says_what_is_red(sandbox, results):
    cause = {"kind": "shim", "message": "it broke"}
    change = {"cell": "alpha-3.2", "kind": "broken", "before": "pass", "after": "fail"}
    for since, news in {1: "1 still broken", 2: "1 newly broken"}.items():
        trouble = {"since": f"2027-01-0{since}T03:00:00Z", "change": change | {"cause": cause}}
        track = {"points": [{"run": "2027-01-02T03:00:00Z", "status": "fail"}], "trouble": trouble}
        past = {"schema": 1, "updated": "2027-01-02T03:00:00Z", "cells": {"alpha-3.2": track}}
        sandbox.write("past.json", json.dumps(past))
        command(sandbox, "site", "--history=past.json")
        assert news in text_of(sandbox, "index.html")


def test_a_rebuild_drops_old_pages_and_nothing_of_the_users(sandbox, results):
    command(sandbox, "site")
    sandbox.write("site/CNAME", "mine")
    declare(sandbox, ["alpha"])
    command(sandbox, "site")
    assert not list((sandbox.root / "site").rglob("beta*"))
    assert sandbox.read("site/CNAME") == "mine"

    sandbox.write("blog/index.html", "mine")
    assert "not this site's" in command(sandbox, "site", "--output=blog", status=2)
    assert sandbox.read("blog/index.html") == "mine"
