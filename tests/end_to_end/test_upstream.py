"""The upstream lane, on a made-up provider whose sdist holds its unit tests."""

import shutil
import tarfile

UNIT_TESTS = """
from tests_common.test_utils.version_compat import AIRFLOW_V_3_0_PLUS

from airflow.providers.NAME.hooks.demo import DemoHook

def test_everywhere():
    assert AIRFLOW_V_3_0_PLUS and DemoHook().answer() == 42
"""
NOWHERE = """
def test_nowhere():
    assert DemoHook().answer() == 41
"""
NEEDS_MORE = """
import socket, time, uuid, pytest, six
from tests_common.test_utils.db import clear_db_runs, parse_and_sync_to_db

@pytest.mark.parametrize("name", [str(uuid.uuid4())])
def test_with_a_new_name_each_time(name):
    clear_db_runs()

def test_with_a_database(dag_maker): ...

def test_with_a_helper_that_needs_one():
    parse_and_sync_to_db()

def test_that_retries_for_ever():
    while True:
        try:
            socket.create_connection(("127.0.0.1", 1))
        except OSError:
            time.sleep(1)
"""
ONLY_ON_AIRFLOW = """
def test_only_on_airflow():
    import os, airflow.jobs.job

    assert not os.path.exists("CHANCE")
"""
BACKEND = """
import glob, shutil

def build_wheel(folder, config_settings=None, metadata_directory=None):
    [wheel] = glob.glob("*.whl")
    shutil.copy(wheel, folder)
    return wheel
"""


def publish(sandbox, tests, other_tests=None):
    """Add a provider with an sdist, whose build hands over the wheel that it holds."""
    entry = '[upstream]\ntiers = ["official"]\nminors = ["3.2"]\nleave_out = ["absent"]\n'
    name = sandbox.provider(entry=entry + ("parts = { NAME = 2 }" if other_tests else ""))
    stem = f"{name}_provider-1.0"
    build = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    dev = ["apache-airflow-task-sdk", "absent", "six", "apache-airflow-providers-redis>999"]
    build += f"\n[dependency-groups]\ndev = {dev}"
    folder = sandbox.write(f"{stem}/pyproject.toml", build).parent
    sandbox.write(f"{stem}/backend.py", BACKEND)
    if tests:
        sandbox.write(f"{stem}/tests/unit/{name}/hooks/test_demo.py", tests.replace("NAME", name))
    if other_tests:
        sandbox.write(f"{stem}/tests/unit/{name}/test_other.py", other_tests)
        sandbox.write(f"{stem}/tests/unit/{name}/executors/test_never.py", "import absent")
    shutil.copy(sandbox.index / f"{stem}-py3-none-any.whl", folder)
    with tarfile.open(sandbox.index / f"{stem}.tar.gz", "w:gz") as archive:
        archive.add(folder, stem)
    return f"{name}-3.2-upstream"


def test_a_test_that_fails_on_airflow_too_is_left_out_of_the_rate(sandbox):
    cell = publish(sandbox, UNIT_TESTS + NOWHERE, NEEDS_MORE)
    sandbox.run("matrix", "upstream", status=0)
    result = sandbox.result(cell)
    assert (result["status"], result["evidence"]) == ("pass", "unit tests")
    assert result["rates"]["hooks"] == {"shim": 1, "airflow": 1, "total": 2, "uncollected": 0}
    assert result["rates"]["all"] == {"shim": 2, "airflow": 2, "total": 6, "uncollected": 0}
    assert result["tests"] == {"passed": 2, "failed": 3, "skipped": 1}
    assert "It waits for a server that is not there." in str(result["cases"])
    assert "| pass | 1 / 1 (100.0%) | 2 |" in sandbox.read("reports/upstream.md")
    assert "test_nowhere" not in sandbox.read("reports/support.json")

    # A run that was stopped between the parts goes on with the one that is left.
    for name in (cell, f"{cell}.2"):
        (sandbox.root / f"reports/results/{name}.json").unlink()
    sandbox.run("matrix", "upstream", status=0)
    assert [sandbox.result(f"{cell}.{part}")["reused"] for part in (1, 2)] == [True, False]
    assert sandbox.result(cell)["rates"] == result["rates"]


def test_a_failure_of_the_shim_alone_fails_the_cell_though_airflow_once_failed_too(sandbox):
    chance = sandbox.write("chance", "")
    cell = publish(sandbox, UNIT_TESTS + ONLY_ON_AIRFLOW.replace("CHANCE", str(chance)))
    sandbox.run("run", cell, status=0)
    chance.unlink()

    def recalls_the_reference(*options):
        assert "wants airflow.jobs.job" in sandbox.run("run", cell, *options, status=1)
        hooks = sandbox.result(cell)["rates"]["hooks"]
        assert (hooks["shim"], hooks["airflow"], hooks["total"]) == (1, 2, 2)
        return "an earlier run" in sandbox.read(sandbox.result(cell)["log"])

    assert not recalls_the_reference()
    assert recalls_the_reference()
    assert not recalls_the_reference("--fresh")


def test_an_sdist_without_tests_is_an_error(sandbox):
    cell = publish(sandbox, None)
    assert "has no tests/unit folder" in sandbox.run("run", cell, status=1)
    assert sandbox.result(cell)["status"] == "error"
