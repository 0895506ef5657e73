"""The support record, and the tables made from it."""

import shutil
from datetime import datetime, timezone

import pytest
from processes import largest_file

from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select_one
from leoflow_compat.errors import CompatError
from leoflow_compat.render import tables
from leoflow_compat.results import support
from leoflow_compat.results.inputs import Inputs
from leoflow_compat.results.result import Cause, Counts, Identity, Reference, Result
from leoflow_compat.results.store import ResultStore


@pytest.fixture
def project(sandbox):
    sandbox.copy("matrix.toml", "locks", "smoke", "shim/src", "shim/pyproject.toml")
    return Project(sandbox.root)


def store(project, name, **fields):
    cell = select_one(project, name)
    defaults = {
        "status": "pass",
        "version": "1.2.3",
        "tests": Counts(passed=12),
        "finished": datetime(2027, 1, 2, tzinfo=timezone.utc),
        "inputs": Inputs(project).from_sources(cell),
    }
    found = Result(**dict(Identity.for_cell(cell, project.matrix)), **defaults | fields)
    ResultStore(project.results).save(found)
    return found


def publish(project):
    tables.update(project, write=True)
    return {entry.cell: entry for entry in support.published(project).cells}


def test_one_cell_in_a_fresh_clone_keeps_what_is_known_of_the_others(project):
    store(project, "redis-3.2")
    publish(project)
    shutil.rmtree(project.results)
    store(project, "http-3.2")
    entries = publish(project)
    assert [entries[f"{name}-3.2"].status for name in ("redis", "http", "mysql")] == [
        "pass",
        "pass",
        "not-run",
    ]


def test_the_tables_change_only_when_support_does(project, sandbox):
    store(project, "redis-3.2", seconds=1, reference=Reference(status="confirmed"))
    publish(project)
    sandbox.append("shim/src/airflow/__init__.py", "# an edit")
    store(project, "redis-3.2", seconds=2, python="3.11.99")
    assert tables.update(project, write=True) == ([], [])
    store(project, "redis-3.2", tests=Counts(passed=13))
    assert project.reports / "airflow-3.2.md" in tables.update(project, write=True)[0]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("shim/src/airflow/__init__.py", "# an edit"),
        ("smoke/redis/test_redis.py", "# an edit"),
        ("smoke/smoke_fixtures.py", "# an edit"),
        ("locks/3.2/redis.txt", "other==1"),
    ],
)
def test_a_result_whose_inputs_changed_is_stale(project, sandbox, path, text):
    store(project, "redis-3.2")
    sandbox.append(path, text)
    assert publish(project)["redis-3.2"].status == "stale"
    assert "| stale 1.2.3 |" in sandbox.read("reports/README.md")


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text[:40], "truncated"),
        (lambda text: text.replace('"schema": 1', '"schema": 2'), "schema 2, newer"),
        (lambda text: text.replace('"pass"', '"great"'), "damaged: status"),
        (lambda text: text.replace("redis-3.2", "redis-3.3"), "holds the result of redis-3.3"),
        (lambda text: "[]", "no schema"),
    ],
)
def test_an_unreadable_result_is_named_and_shown_as_not_run(project, sandbox, damage, said):
    store(project, "redis-3.2")
    store(project, "http-3.2")
    publish(project)
    path = "reports/results/redis-3.2.json"
    sandbox.write(path, damage(sandbox.read(path)))
    [problem] = tables.update(project, write=True)[1]
    assert "redis-3.2.json" in problem
    assert said in problem
    entries = publish(project)
    assert (entries["redis-3.2"].status, entries["http-3.2"].status) == ("not-run", "pass")


def test_a_published_verdict_returns_when_its_inputs_or_its_result_do(project, sandbox):
    store(project, "redis-3.2")
    publish(project)
    tables = sandbox.read("reports/support.json")
    shim = sandbox.read("shim/src/airflow/__init__.py")
    sandbox.append("shim/src/airflow/__init__.py", "# an edit")
    publish(project)
    shutil.rmtree(project.results)
    assert publish(project)["redis-3.2"].status == "stale"
    sandbox.write("shim/src/airflow/__init__.py", shim)
    sandbox.write("reports/results/redis-3.2.json", "{")
    assert publish(project)["redis-3.2"].status == "not-run"
    shutil.rmtree(project.results)
    publish(project)
    assert sandbox.read("reports/support.json") == tables


def test_a_users_own_files_in_reports_are_left_alone(project, sandbox):
    notes = sandbox.write("reports/airflow-2.10.md", "mine")
    readme = sandbox.write("reports/README.md", "mine")
    with pytest.raises(CompatError, match="is not a generated table"):
        publish(project)
    assert readme.read_text() == "mine"
    readme.unlink()
    publish(project)
    assert notes.read_text() == "mine"


def test_every_truncation_of_a_result_is_refused(project, tmp_path):
    text = store(project, "redis-3.2").model_dump_json()
    for size in range(0, len(text), 7):
        (tmp_path / "r.json").write_text(text[:size])
        with pytest.raises(CompatError):
            Result.load(tmp_path / "r.json")


def test_a_full_disk_keeps_the_earlier_result(project):
    earlier = store(project, "redis-3.2")
    with pytest.raises(CompatError, match="File too large"), largest_file(10):
        store(project, "redis-3.2", status="fail")
    assert ResultStore(project.results).get("redis-3.2") == earlier
    assert [path.name for path in project.results.iterdir()] == ["redis-3.2.json"]


def test_unit_tests_that_fail_on_real_airflow_are_not_listed(project, sandbox):
    excused = {"name": "test_nowhere", "outcome": "failed", "gap": "x", "excused_by_airflow": True}
    reference = Reference(status="confirmed", fail_only_there=["test_only_here"])
    name = f"redis-{list(project.matrix.minors)[-1]}-upstream"
    store(project, name, cases=[excused], reference=reference)
    assert publish(project)[name].reference.status == "confirmed"
    assert "test_" not in sandbox.read("reports/support.json")


def test_the_grid_gives_the_evidence_on_the_newest_minor_that_leoflow_uses(project, sandbox):
    [*_, used] = (minor for minor, airflow in project.matrix.minors.items() if airflow.leoflow)
    publish(project)
    assert f"| Evidence on {used} |" in sandbox.read("reports/README.md")


def test_many_cells_with_one_cause_report_it_once(project, sandbox):
    for name in ("redis-3.2", "http-3.2"):
        store(project, name, status="fail", cause=Cause(kind="shim", message="One <b>reason"))
    publish(project)
    assert sandbox.read("reports/airflow-3.2.md").count("One &lt;b&gt;reason") == 1


def test_check_fails_until_the_tables_between_markers_are_written(project, sandbox):
    sandbox.write("README.md", f"before\n{tables.START}\nold\n{tables.END}\nafter\n")
    store(project, "redis-3.2")
    assert "README.md" in sandbox.run("report", "--check", status=1)
    assert "old" in sandbox.read("README.md")
    sandbox.run("report", status=0)
    sandbox.run("report", "--check", status=0)
    text = sandbox.read("README.md")
    assert text.startswith("before\n")
    assert text.endswith("\nafter\n")
    assert "Airflow 3.2 (Leoflow 0.0 to 0.4.2)" in text
    assert "| pass 1.2.3 |" in text
