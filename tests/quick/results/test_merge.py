"""Which shim a published verdict is for, and what may replace it."""

import datetime
import shutil
import subprocess

import pytest
from publishing import command, declare, put
from sandbox import REPOSITORY

from leoflow_compat.config.project import Project
from leoflow_compat.packages.shim_source import ShimSource
from leoflow_compat.results import support
from leoflow_compat.results.merge import Merger
from leoflow_compat.results.reach import Reach

RECORD = "reports/support.json"


@pytest.fixture
def box(sandbox):
    """A project whose cells alpha and beta each reach the shim's module of their own name."""
    declare(sandbox)
    sandbox.copy("shim/pyproject.toml")
    for module in ("alpha", "beta", "other"):
        sandbox.write(f"shim/src/airflow/{module}.py", "")
    return sandbox


def run(box, provider, status="pass", **fields):
    project = Project(box.root)
    shim = ShimSource(project.shim)
    usual = {
        "reach": Reach.for_paths([f"airflow/{provider}"], shim),
        "inputs": {"shim": shim.digest},
        "shim": Merger(project).release.name,
    }
    put(project.results, f"{provider}-3.2", status, **usual | fields)


def publish(box, *, clone=False):
    command(box, "report")
    if clone:
        shutil.rmtree(box.root / "reports/results")
    return {entry.cell: entry for entry in support.published(Project(box.root)).cells}


def edit(box, module):
    box.append(f"shim/src/airflow/{module}.py", "# an edit")


def test_current_names_the_verdicts_that_an_edit_reaches_from_committed_files_alone(box):
    assert "No verdict is published" in command(box, "report", "--current", status=1)
    run(box, "alpha")
    run(box, "beta")
    publish(box, clone=True)
    edit(box, "other")
    command(box, "report", "--current")
    edit(box, "beta")
    assert "has changed: beta-3.2." in command(box, "report", "--current", status=1)
    command(box, "report", "--check")
    run(box, "beta")
    command(box, "report", "--current", status=1)
    publish(box)
    command(box, "report", "--current")


def test_check_reads_no_result(box):
    run(box, "alpha")
    publish(box)
    run(box, "beta", "fail")
    edit(box, "alpha")
    command(box, "report", "--check")


def test_a_release_takes_the_verdicts_that_hold_for_it_and_no_other(box):
    run(box, "alpha")
    run(box, "beta")
    tested = publish(box, clone=True)["beta-3.2"].shim
    edit(box, "beta")
    release = Merger(Project(box.root)).release
    release.make(datetime.date(2027, 2, 1))
    entries = publish(box)
    assert [entries[f"{name}-3.2"].shim for name in ("alpha", "beta")] == [release.name, tested]
    command(box, "site")
    for page in ("reports/README.md", "site/index.html", "site/airflow-3.2.html"):
        assert f"shim {release.name} (1 cell, 2027-01-02)" in box.read(page)
    assert f"| {tested}, 2027-01-02 |" in box.read("reports/airflow-3.2.md")
    assert f"<dd>{tested}</dd>" in box.read("site/cells/beta-3.2.html")


def test_a_verdict_of_the_first_release_is_given_no_shim_and_no_date(sandbox):
    sandbox.copy("matrix.toml", "locks")
    sandbox.write(RECORD, (REPOSITORY / "tests/stored/support-1.json").read_text())
    before = support.published(Project(sandbox.root)).cells
    entries = publish(sandbox)
    for old in before:
        assert entries[old.cell].last_verdict == old
    assert "| shim not recorded, date not recorded |" in sandbox.read("reports/airflow-3.0.md")
    assert "mysql-3.0" in command(sandbox, "report", "--current", status=1)


@pytest.mark.parametrize("status", ["pass", "fail"])
def test_an_error_erases_nothing(box, status):
    run(box, "alpha", status, reference={"status": "confirmed"})
    verdict = publish(box, clone=True)["alpha-3.2"]
    for _ in range(2):
        run(box, "alpha", "error", text="no server", version=None)
        entry = publish(box, clone=True)["alpha-3.2"]
        assert (entry.status, entry.cause.message) == ("error", "no server")
        assert entry.last_verdict == verdict
    command(box, "report", "--check")
    command(box, "report", "--current", status=1)
    run(box, "alpha", status)
    assert publish(box)["alpha-3.2"] == verdict


def test_an_old_result_does_not_replace_a_verdict_that_was_pulled(box):
    run(box, "alpha", "fail", finished="2027-01-09T00:00:00Z")
    publish(box)
    run(box, "alpha", "pass", finished="2027-01-08T00:00:00Z")
    assert publish(box)["alpha-3.2"].status == "fail"


@pytest.mark.parametrize("style", [[], ["--diff3"]])
def test_report_resolves_a_merge_conflict_and_keeps_both_sides(box, style):
    publish(box)
    base = box.write("base", box.read(RECORD))
    run(box, "alpha", "fail")
    publish(box, clone=True)
    theirs = box.write("theirs", box.read(RECORD))
    box.write(RECORD, base.read_text())
    run(box, "beta")
    publish(box, clone=True)
    merged = subprocess.run(["git", "merge-file", *style, box.root / RECORD, base, theirs])
    assert merged.returncode > 0
    for arguments in (["report", "--check"], ["site"]):
        said = command(box, *arguments, status=2)
        assert "support.json has a merge conflict. Run `nox -s report`" in said
    entries = publish(box)
    assert (entries["alpha-3.2"].status, entries["beta-3.2"].status) == ("fail", "pass")
    command(box, "report", "--current")


def test_a_deleted_record_is_not_taken_for_an_empty_one(box):
    run(box, "alpha")
    publish(box, clone=True)
    (box.root / RECORD).unlink()
    assert "git checkout HEAD --" in command(box, "report", status=2)
    assert "| pass 1.2.3 |" in box.read("reports/README.md")
