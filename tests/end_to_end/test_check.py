"""`check --quick`, and what it shares with a full check."""

import json
import subprocess
import sys

import pytest
from processes import is_running
from sandbox import REPOSITORY, wait_for

from leoflow_compat.packages.lockfile import Lockfile
from leoflow_compat.results import support

EXAMPLES = sorted(path.parent.name for path in REPOSITORY.glob("examples/*/dag.py"))
POSTGRES = "apache-airflow-providers-postgres"
DAG, YAML = "examples/postgres/dag.py", "examples/postgres/leoflow.yaml"
CHECK = ("check", "--quick")


def publish(box, *cells):
    entries = [
        support.Entry(
            cell=f"postgres-{minor}-{lane}",
            provider="postgres",
            minor=minor,
            lane=lane,
            tier="official",
            evidence="real server",
            version=version,
            status=status,
        )
        for minor, lane, version, status in cells
    ]
    box.write("reports/support.json", support.Support(cells=entries).render())


@pytest.fixture
def box(sandbox):
    sandbox.copy("examples")
    sandbox.append("matrix.toml", '[providers.postgres]\ntier = "official"')
    publish(
        sandbox,
        ("3.2", "floor", "6.0.0", "pass"),
        ("3.2", "locked", "6.7.0", "known-gap"),
        ("3.2", "latest", "7.1.2", "stale"),
        ("3.2", "sweep", "8.0.0", "pass"),
        ("3.3", "locked", "7.0.2", "pass"),
    )
    return sandbox


def check(box, path="examples/postgres", *options, status, **env):
    return json.loads(box.run(*CHECK, path, "--json", *options, status=status, **env))


def problems(found):
    return [(each["kind"], each["file"], each["line"]) for each in found["problems"]]


def add_line(box, code):
    """Add a line to the DAG file, and return its number."""
    box.append(DAG, code)
    return len(box.read(DAG).splitlines())


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_passes_and_fails_without_its_dependency(box, name):
    folder, distribution = f"examples/{name}", f"apache-airflow-providers-{name}"
    found = check(box, folder, status=0)
    assert [dag["dag_id"] for dag in found["dags"]] == [f"{name}_connection_test"]
    assert [each["distribution"] for each in found["providers"]] == [distribution]
    assert not list(box.root.rglob("__pycache__"))

    box.replace(f"{folder}/leoflow.yaml", f"  - {distribution}\n", "")
    lines = box.read(f"{folder}/dag.py").splitlines()
    line = next(n for n, text in enumerate(lines, 1) if "airflow.providers" in text)
    output = box.run(*CHECK, f"{folder}/dag.py", status=1)
    assert f"{folder}/dag.py:{line}: missing: Add {distribution} under `dependencies`" in output


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ("Apache_Airflow_Providers_Postgres==6.0", "inside"),
        (f"{POSTGRES}==6.7.0", "inside"),
        (f"{POSTGRES}>=5", "unpinned"),
        ("apache-airflow[postgres]", "unpinned"),
        (f"{POSTGRES}==5.14.0", "outside"),
        (f"{POSTGRES}==7.0.2", "outside"),
        (f"{POSTGRES}==7.1.2", "outside"),
        (f"{POSTGRES}; python_version < '3.11'", "missing"),
    ],
)
def test_a_pin_is_held_against_the_green_lanes_of_the_minor(box, listed, expected):
    box.replace(YAML, POSTGRES, listed)
    found = check(box, status=int(expected not in ("inside", "unpinned")))
    [provider] = found["providers"]
    assert provider["status"] == expected
    assert provider["tested"] == {"oldest": "6.0.0", "newest": "6.7.0"}
    if expected == "outside":
        assert problems(found) == [("version", YAML, len(box.read(YAML).splitlines()))]


@pytest.mark.parametrize(("specifier", "status"), [("==7.1.2", 1), ("", 1), ("<7", 0)])
def test_a_dependency_that_gives_a_failing_release_is_a_problem(box, specifier, status):
    publish(box, ("3.2", "locked", "6.7.0", "pass"), ("3.2", "latest", "7.1.2", "fail"))
    box.replace(YAML, POSTGRES, POSTGRES + specifier)
    output = box.run(*CHECK, DAG, status=status)
    assert ("gives 7.1.2, which fails on Airflow 3.2" in output) == bool(status)


@pytest.mark.parametrize(
    ("code", "kind", "message"),
    [
        ("def (", "error", "SyntaxError"),
        (
            "with dag: task(task_id='t')(lambda x: x).expand(x=[1])",
            "unsupported",
            "not supported by Leoflow",
        ),
        ("from airflow.sdk import TaskGroup; TaskGroup('g', dag=dag)", "unsupported", "TaskGroup"),
        ("def later(): from airflow.sdk import Absent", "error", "cannot import name"),
        ("def later(): import airflow.providers.ftp.hooks.ftp", "missing", "providers-ftp"),
        ("raise SystemExit(0)", "error", "SystemExit"),
    ],
)
def test_a_broken_copy_is_reported_with_its_line(box, code, kind, message):
    line = add_line(box, code)
    found = check(box, status=1)
    assert problems(found) == [(kind, DAG, line)]
    assert message in found["problems"][0]["message"]


def test_a_provider_that_a_listed_one_brings_is_not_missing(box):
    common = "apache-airflow-providers-"
    pins = Lockfile({POSTGRES: "6.7.0", f"{common}ftp": "2.0.0"}, {f"{common}http": "1.0"})
    box.write("locks/3.2/postgres.txt", pins.render())
    add_line(box, "import airflow.providers.ftp.sensors.ftp, airflow.providers.http.triggers")
    statuses = [each["status"] for each in check(box, status=1)["providers"]]
    assert statuses == ["brought", "missing", "unpinned"]


def test_a_dag_id_that_the_file_does_not_make_is_a_problem(box):
    box.replace(YAML, "dag_id: postgres_connection_test", "dag_id: other")
    assert "dag_id is other" in box.run(*CHECK, "examples/postgres", status=1)


def test_dag_source_is_followed_from_the_folder_the_yaml_or_the_file(box):
    moved = "examples/postgres/my flows/load.py"
    box.write(moved, box.read(DAG))
    box.write(DAG, "def (")
    box.append(YAML, "dag_source: my flows/load.py")
    for path in ("examples/postgres", YAML, moved):
        found = check(box, path, status=0)
        assert (found["file"], found["config"]) == (moved, YAML)


def test_the_dag_sees_none_of_the_users_variables_and_cannot_garble_the_output(box):
    add_line(box, "import os; print('{'); assert 'hunter2' not in repr(os.environ)")
    check(
        box,
        status=0,
        AIRFLOW_VAR_KEY="hunter2",
        HOME=str(box.root / "hunter2"),
        LEOFLOW_COMPAT_CACHE=str(box.cache),
    )
    add_line(box, r"raise ValueError('a\n::error::b\x1b[2J')")
    assert "ValueError: a ::error::b [2J\n" in box.run(*CHECK, DAG, status=1)


def test_a_dag_that_hangs_is_stopped_with_what_it_started(box):
    add_line(box, "import subprocess; child = subprocess.Popen(['sleep', '600'])")
    add_line(box, "open('pid', 'w').write(str(child.pid)); child.wait()")
    assert "did not load in 3 s" in box.run(*CHECK, DAG, "--timeout", "3", status=1)
    wait_for(lambda: not is_running(int(box.read("examples/postgres/pid"))))


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("os.write(2, b'why'); os._exit(0)", "status 0 while it loaded. Its last output: why"),
        ("os.kill(os.getpid(), 9)", "was killed (SIGKILL)"),
        ("os.fork() and os._exit(0)", "forked."),
    ],
)
def test_a_dag_that_ends_the_interpreter_is_never_a_pass(box, code, said):
    add_line(box, f"import os; {code}")
    found = check(box, status=1)
    assert problems(found) == [("error", DAG, None)]
    assert said in found["problems"][0]["message"]


def test_it_says_what_it_leaves_unchecked_and_reads_no_unrelated_matrix(box):
    box.write("examples/postgres/matrix.toml", "[build]\nos = 'linux'")
    box.root /= "examples/postgres"
    output = box.run(*CHECK, status=0)
    assert "for Leoflow 0.5 and Airflow 3.3" in output
    assert "Not checked with --quick" in output


def test_one_project_that_cannot_be_read_does_not_hide_the_others(box):
    box.write("examples/http/leoflow.yaml", "dag_id: [")
    box.write("examples/.venv/leoflow.yaml", "dag_id: [")
    add_line(box, "1 / 0")
    output = box.run(*CHECK, "examples", YAML, status=2)
    assert f"{len(EXAMPLES)} projects: {len(EXAMPLES) - 2} passed, 1 failed, 1 could not" in output


def test_what_cannot_be_checked_exits_with_2(box):
    assert "no such DAG file" in box.run(*CHECK, "absent.py", status=2)
    assert "no dexaflow.yaml or leoflow.yaml" in box.run(*CHECK, "locks", status=2)
    assert 'no minor "3.9"' in box.run(*CHECK, DAG, "--airflow", "3.9", status=2)
    box.write("reports/support.json", '{"schema": 1, "cells": [{')
    assert "support.json is damaged" in box.run(*CHECK, DAG, status=2)


def test_check_imports_nothing_heavy(box):
    command = [sys.executable, "-X", "importtime", "-m", "leoflow_compat", *CHECK, DAG]
    done = subprocess.run(command, cwd=box.root, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "yaml" in imported
    assert not imported & {"pydantic", "rich", "jinja2", "filelock"}


@pytest.mark.parametrize("module", ["batch", "operator"])
def test_bytecode_that_a_full_disk_cut_short_is_not_blamed_on_the_dag(box, tmp_path, module):
    box.env["LEOFLOW_COMPAT_CACHE"] = str(tmp_path / "cache")
    before = check(box, status=0)
    [file] = tmp_path.glob(f"cache/**/airflow/[_s]*/[pb]*/{module}.*.pyc")
    file.write_bytes(file.read_bytes()[:40])
    assert check(box, status=0) == before
