"""The site's files, read without a browser."""

import json
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
import yaml
from publishing import MARKUP, command, declare, put


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, [name for name, _ in attributes]))
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def results(sandbox):
    declare(sandbox)
    return sandbox.root / "reports/results"


def text_of(sandbox, name):
    return Page(sandbox.root / "site" / name).text


def test_every_link_is_to_a_file_of_the_site(sandbox):
    sandbox.copy("matrix.toml", "locks/providers.txt")
    command(sandbox, "site")
    site = sandbox.root / "site"
    links = {
        (page.parent / link).resolve()
        for page in site.rglob("*.html")
        for link in Page(page).links
        if not link.startswith("#")
    }
    assert {path.resolve() for path in site.rglob("*.html")} <= links
    assert links <= {path.resolve() for path in site.rglob("*")}
    assert not re.search(r"url\(|@import", sandbox.read("site/site.css"))


def test_a_cell_shows_its_evidence_and_the_lines_to_paste(sandbox, results):
    services = {"postgres": {"backend": "container", "version": "18.6"}}
    reference = {"status": "confirmed", "tests": {"passed": 1}}
    put(results, "alpha-3.2", services=services, reference=reference, python="3.11.7")
    command(sandbox, "site")
    text = text_of(sandbox, "cells/alpha-3.2.html")
    for fact in ("18.6, container", "test_answer", "driver==1.0", "same outcomes", "3.11.7"):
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
    assert "alpha-3.2: stale" in sandbox.read("site/badges/cells/alpha-3.2.svg")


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

    assert words("cells/alpha-3.2") == ["alpha-3.2", "pass"]
    assert words("airflow-3.2") == ["Airflow 3.2", "1/2 pass, 1 fail"]
    assert words("tier-official") == ["official providers", "1/2 pass, 1 fail"]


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
