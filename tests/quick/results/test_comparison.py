"""Comparing two runs."""

import json
import random
import re

import pytest
from markdown_it import MarkdownIt
from publishing import MARKUP, assert_markdown_keeps_text, assert_no_workflow_command, command, put


def compare(sandbox, status):
    output = command(sandbox, "compare", "a", "b", "--json=out.json", status=status)
    return output, json.loads(sandbox.read("out.json"))


@pytest.mark.parametrize(
    ("before", "after", "kind", "status"),
    [
        ("pass", "pass", None, 0),
        ("known-gap", "pass", None, 0),
        (None, "pass", None, 0),
        ("pass", "known-gap", "new-gap", 0),
        ("pass", "fail", "broken", 1),
        ("known-gap", "fail", "broken", 1),
        (None, "fail", "broken", 1),
        ("error", "fail", "broken", 1),
        ("flaky", "fail", "broken", 1),
        ("fail", "fail", "still-broken", 0),
        ("fail", "pass", "fixed", 0),
        ("fail", "known-gap", "fixed", 0),
        ("pass", "flaky", "flaky", 1),
        ("flaky", "pass", "flaky", 0),
        ("pass", "error", "error", 1),
        ("pass", None, "not-run", 1),
    ],
)
def test_each_turn_has_its_name_and_exit_status(sandbox, before, after, kind, status):
    for folder, outcome in (("a", before), ("b", after)):
        put(sandbox.root / folder, "steady-3.2")
        if outcome:
            put(sandbox.root / folder, "alpha-3.2", outcome)
    changes = compare(sandbox, status)[1]["changes"]
    assert [(c["cell"], c["kind"]) for c in changes] == ([("alpha-3.2", kind)] if kind else [])


def test_what_changed_is_listed_beside_the_cell(sandbox):
    def put_run(folder, status, server, shim, packages):
        services = {"postgres": {"backend": "local", "version": server}}
        facts = {"services": services, "inputs": {"shim": shim, "smoke": "same"}}
        put(sandbox.root / folder, "alpha-3.2", status, packages=packages, **facts)

    put_run("a", "pass", "18.1", "old", {"driver": "1.0", "gone": "3", "steady": "5"})
    put_run("b", "fail", "18.2", "new", {"driver": "2.0", "fresh": "4", "steady": "5"})
    assert re.findall(r"Changed: (.*)", compare(sandbox, 1)[0]) == [
        "driver 1.0 → 2.0",
        "fresh 4 added",
        "gone 3 removed",
        "postgres server 18.1 → 18.2",
        "the shim",
    ]


def test_an_error_before_the_install_removes_no_package(sandbox):
    put(sandbox.root / "a", "alpha-3.2")
    put(sandbox.root / "b", "alpha-3.2", "error", packages={})
    assert compare(sandbox, 1)[1]["changes"][0]["packages"] == []


@pytest.mark.parametrize(
    ("damage", "why"),
    [
        (lambda text: text[:50], "truncated"),
        (lambda text: text.replace('"schema":1', '"schema":99'), "schema 99"),
        (lambda text: text.replace('"alpha-3.2"', '"beta-3.2"'), "the result of beta-3.2"),
        (lambda text: text.replace('"seconds":0.0', '"seconds":NaN'), "damaged"),
        (lambda text: text.replace("test_answer", r"\ud800"), "damaged"),
    ],
)
def test_an_unreadable_result_is_named_and_the_rest_compared(sandbox, damage, why):
    for cell in ("alpha-3.2", "beta-3.2"):
        put(sandbox.root / "a", cell)
    put(sandbox.root / "b", "beta-3.2", "fail")
    path = put(sandbox.root / "b", "alpha-3.2", seconds=0.0)
    path.write_text(damage(path.read_text()))
    output, found = compare(sandbox, 1)
    assert re.search(rf"b/alpha-3\.2\.json .*{why}", output)
    assert [change["kind"] for change in found["changes"]] == ["not-run", "broken"]


def test_a_folder_without_results_is_an_error_not_a_clean_comparison(sandbox):
    put(sandbox.root / "a", "alpha-3.2")
    assert "b is not a folder" in command(sandbox, "compare", "a", "b", status=2)
    assert "locks holds no result" in command(sandbox, "compare", "a", "locks", status=2)


def test_markup_stays_text_in_the_log_and_in_markdown(sandbox):
    put(sandbox.root / "a", "alpha-3.2")
    put(sandbox.root / "b", "alpha-3.2", "fail", text=MARKUP, driver=MARKUP)
    assert_no_workflow_command(command(sandbox, "compare", "a", "b", "--markdown=m", status=1))
    assert_markdown_keeps_text(sandbox.read("m"))


def test_no_text_changes_the_shape_of_the_markdown(sandbox):
    def tags(text):
        put(sandbox.root / "b", "alpha-3.2", "fail", text=text, driver=text)
        output = command(sandbox, "compare", "a", "b", "--markdown=m", status=1)
        assert_no_workflow_command(output)
        return re.findall(r"<[^>]*>", MarkdownIt().enable("table").render(sandbox.read("m")))

    put(sandbox.root / "a", "alpha-3.2")
    plain, chance = tags("plain"), random.Random(1)
    pieces = [*"|\\`*_[]()<>!#&\n\r\t\x00\x85\u2028 a", "::", "##[", "<b>", "\n\n", "---"]
    for _ in range(100):
        text = "".join(chance.choices(pieces, k=12))
        assert tags(text) == plain, text
