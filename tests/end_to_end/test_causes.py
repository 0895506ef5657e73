"""One planted fault of each kind, run for real on the shim and on real Airflow."""

import pytest
from sandbox import HOOK, PYTHON, TEST


def run_red(sandbox, name):
    output = sandbox.run("matrix", status=1)
    result = sandbox.result(f"{name}-3.2")
    kind = result["cause"]["kind"]
    assert f"Cause: {kind}" in output
    assert f"**{kind}**" in sandbox.read("reports/airflow-3.2.md")
    assert f"Repeat: leoflow-compat run {name}-3.2" in output
    assert f"Log:    {result['log']}" in output
    return result


def test_a_name_that_the_shim_lacks(sandbox):
    name = sandbox.provider(hook=HOOK + "\nfrom airflow.jobs.job import Job\n")
    result = run_red(sandbox, name)
    assert (result["status"], result["cause"]["kind"]) == ("fail", "shim")
    assert result["cause"]["missing"] == {
        "name": "airflow.jobs.job",
        "wanted_by": f"airflow/providers/{name}/hooks/demo.py:8",
        "asker": "provider",
        "shim_file": "shim/src/airflow/jobs/job.py",
    }

    sandbox.copy("shim/src", "shim/pyproject.toml", "shim/README.md")
    sandbox.write("shim/src/airflow/jobs/job.py", "class Job: ...")
    assert "reference confirmed" in sandbox.run("run", status=0)


def test_a_package_that_only_the_test_tools_bring(sandbox):
    name = sandbox.provider(hook="import pygments\n" + HOOK)
    result = run_red(sandbox, name)
    assert (result["cause"]["kind"], result["cause"]["missing"]["name"]) == (
        "dependency",
        "pygments",
    )
    assert result["tests"] == {"passed": 0, "failed": 2, "skipped": 0}


def test_a_hook_that_would_break_a_task_though_its_methods_return(sandbox):
    hook = """
        import importlib, threading

        def colour():
            from pygments import lexers

        def plug():
            importlib.import_module("pluggy")

        def poll():
            threading.Thread(target=threading.Event().wait, name="poller").start()
    """
    tests = """
        import pygments
        from airflow.providers.NAME.hooks import demo

        def test_colour(): demo.colour()
        def test_plug(): demo.plug()
        def test_poll(): demo.poll()
    """
    name = sandbox.provider(tests, hook, entry="[limits]\ntest = 2")
    cases = {case["name"]: case for case in run_red(sandbox, name)["cases"]}
    for test, package in (("colour", "pygments"), ("plug", "pluggy")):
        cause = cases[f"test_demo.py::test_{test}"]["cause"]
        assert (cause["kind"], cause["missing"]["name"]) == ("dependency", package)
    assert cases["test_demo.py::test_poll"]["outcome"] == "passed"
    assert "these threads still run: poller" in cases["(exit)"]["cause"]["message"]


def test_a_bug_in_the_provider(sandbox):
    result = run_red(sandbox, sandbox.provider(hook=HOOK.replace("42", "41")))
    assert result["cause"]["kind"] == "upstream"
    assert "assert 41 == 42" in result["cause"]["message"]


def test_a_test_that_passes_the_second_time(sandbox, tmp_path):
    tests = f"""
        import pathlib

        def test_second_time_lucky():
            marker = pathlib.Path({str(tmp_path / "tried")!r})
            tried = marker.exists()
            marker.touch()
            assert tried
    """
    result = run_red(sandbox, sandbox.provider(tests))
    assert (result["status"], result["cause"]["kind"]) == ("fail", "flaky")


def test_a_server_that_will_not_start(sandbox):
    healthy = sandbox.provider()
    entry = """
        services = ["broken"]
        [services.broken]
        command = ["python", "-c", "raise SystemExit('bad config')"]
        ready = "listening"
    """
    result = run_red(sandbox, sandbox.provider(entry=entry))
    assert (result["status"], result["cause"]["kind"]) == ("error", "infrastructure")
    assert "exited at start: bad config" in result["cause"]["message"]
    assert sandbox.result(f"{healthy}-3.2")["status"] == "pass"


def test_with_no_reference_the_cause_is_unknown(sandbox):
    name = sandbox.provider(hook=HOOK.replace("42", "41"), requires=["sqlalchemy<1.4"])
    result = run_red(sandbox, name)
    assert (result["cause"]["kind"], result["reference"]["status"]) == ("unknown", "unavailable")


def test_passing_only_on_the_shim_is_shown_unless_it_is_a_departure(sandbox):
    tests = """
        import importlib.util, pytest

        def test_undocumented():
            assert not importlib.util.find_spec("alembic")

        @pytest.mark.departure("the shim has no database")
        def test_documented():
            assert not importlib.util.find_spec("alembic")
    """
    name = sandbox.provider(tests)
    output = sandbox.run("matrix", "--reference", status=0)
    assert "not on real Airflow: test_demo.py::test_undocumented" in output
    assert sandbox.result(f"{name}-3.2")["reference"]["fail_only_there"] == [
        "test_demo.py::test_undocumented"
    ]


def test_a_known_gap_is_green_and_is_flagged_once_it_passes(sandbox):
    entry = '[[gaps]]\nprovider = "NAME"\ntests = ["test_gap"]\nreason = "Not yet."'
    name = sandbox.provider(TEST + "def test_gap():\n    assert False\n", entry=entry)
    sandbox.run("matrix", status=0)
    assert sandbox.result(f"{name}-3.2")["status"] == "known-gap"
    assert "Not yet." in sandbox.read("reports/airflow-3.2.md")
    sandbox.replace(f"smoke/{name}/test_demo.py", "False", "True")
    assert "a known gap now passes; remove it: Not yet." in sandbox.run("matrix", status=0)


def test_the_sweep_takes_any_wheel_and_names_what_it_lacks(sandbox):
    good = sandbox.release("mine", "1.0")
    assert "1 passed" in sandbox.run("sweep", str(good), status=0)
    bad = sandbox.release("mine", "2.0", "from airflow.utils.db_cleanup import run_cleanup")
    assert "wants airflow.utils.db_cleanup" in sandbox.run("sweep", str(bad), status=1)
    assert not list((sandbox.root / "reports/results").glob("*.json"))


def test_the_sweep_of_a_wheel_fails_on_what_airflow_lacks_too(sandbox):
    wheel = sandbox.release("mine", "1.0", "import airflow.nonsense")
    output = sandbox.run("sweep", str(wheel), status=1)
    assert "Cause: upstream" in output
    assert "airflow.nonsense" in output


def test_a_provider_with_no_hook_or_operator_has_nothing_to_test(sandbox):
    sandbox.append("matrix.toml", '[sweep]\nminors = ["3.2"]')
    sandbox.write("locks/providers.txt", "bare\n")
    files = {
        "airflow/providers/bare/__init__.py": "info = dict",
        "INFO/entry_points.txt": "[apache_airflow_provider]\ninfo = airflow.providers.bare:info",
    }
    sandbox.wheel("apache-airflow-providers-bare", "1.0", files)
    assert "nothing to test" in sandbox.run("matrix", "sweep", status=0)
    assert sandbox.result("bare-3.2-sweep")["status"] == "known-gap"
    assert "| bare | nothing to test 1.0 |" in sandbox.read("reports/providers.md")


def test_the_sweep_excuses_a_failed_install_only_if_it_fails_beside_airflow_too(sandbox):
    sandbox.append("matrix.toml", '[sweep]\nminors = ["3.2"]')
    sandbox.write("locks/providers.txt", "fine\nnever\nclashes\n")
    sandbox.copy("shim/src", "shim/pyproject.toml", "shim/README.md")
    sandbox.replace("shim/pyproject.toml", "dependencies = [", 'dependencies = ["six>=1.17",')
    for name, needs in {"fine": "six", "never": "six>=999", "clashes": "six<1.17"}.items():
        files = {f"airflow/providers/{name}/hooks/demo.py": HOOK}
        sandbox.wheel(f"apache-airflow-providers-{name}", "1.0", files, [needs])
    sandbox.run("matrix", "sweep", status=1)
    assert sandbox.result("fine-3.2-sweep")["status"] == "pass"
    assert sandbox.result("never-3.2-sweep")["status"] == "known-gap"
    assert sandbox.result("clashes-3.2-sweep")["cause"]["kind"] == "shim"
    assert "| never | cannot be installed here |" in sandbox.read("reports/providers.md")
    assert not list(sandbox.cache.glob("sweep/venvs/fine-3.2-sweep"))
    assert "1 reused" in sandbox.run("matrix", "fine-3.2-sweep", status=0)


@pytest.mark.skipif(PYTHON == "3.10", reason="dateutil 4 needs Python 3.11")
def test_a_library_newer_than_the_minor_is_not_blamed_on_the_shim(sandbox):
    tests = """
        from importlib.metadata import version

        def test_old_library(unique_name):
            assert version("python-dateutil") < "4"
    """
    name = sandbox.provider(tests)
    path = f"locks/3.2/{name}.txt"
    sandbox.replace(path, "python-dateutil==2.9.0.post0", "python-dateutil==4.0.0")
    cause = run_red(sandbox, name)["cause"]
    assert cause["kind"] == "upstream"
    assert "'4.0.0' < '4'" in cause["message"]


def test_a_method_that_the_shims_base_class_lacks(sandbox):
    sandbox.copy("shim/src", "shim/pyproject.toml", "shim/README.md")
    sandbox.append("shim/src/airflow/sdk/bases/hook.py", "del BaseHook.get_ui_field_behaviour")
    name = sandbox.provider(hook=HOOK.replace("42", "self.get_ui_field_behaviour() or 42"))
    missing = run_red(sandbox, name)["cause"]["missing"]
    assert missing["name"] == "airflow.sdk.bases.hook.BaseHook.get_ui_field_behaviour"
    assert missing["wanted_by"] == f"airflow/providers/{name}/hooks/demo.py:6"
