"""What is reused, and what is not."""

import dataclasses
import shutil
import subprocess
import sys
import textwrap

from sandbox import HOOK, REPOSITORY
from uv import find_uv_bin

from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select
from leoflow_compat.packages.conda import Conda
from leoflow_compat.results.store import ResultStore
from leoflow_compat.run import engine
from leoflow_compat.run.options import Options
from leoflow_compat.system.uv import Uv

SERVICE = """
    services = ["web"]
    [services.web]
    command = ["python", "-m", "http.server", "--bind", "127.0.0.1", "${port}"]
    ready = "Serving HTTP"
"""


def test_changing_any_input_runs_the_cell_again(sandbox, tmp_path):
    sandbox.copy("shim/src", "shim/pyproject.toml", "shim/README.md")
    name = sandbox.provider(entry=SERVICE)
    sandbox.release(name, "1.1")
    harness = shutil.copytree(REPOSITORY / "src", tmp_path / "harness" / "src")
    (harness.parent / "smoke").symlink_to(REPOSITORY / "smoke")
    sandbox.env["PYTHONPATH"] = str(harness)

    def is_reused(*arguments):
        output = sandbox.run("matrix", *arguments, status=0)
        reused = sandbox.result(f"{name}-3.2")["reused"]
        assert ("reused from 20" in output) == reused
        return reused

    assert not is_reused()
    assert is_reused()
    assert not is_reused("--fresh")
    changes = {
        "lock": lambda: sandbox.replace(f"locks/3.2/{name}.txt", "provider==1.0", "provider==1.1"),
        "shim": lambda: sandbox.append("shim/src/airflow/__init__.py", "# an edit"),
        "smoke": lambda: sandbox.write(f"smoke/{name}/data.sql", "SELECT 1"),
        "shared smoke": lambda: sandbox.write("smoke/common/helper.py", ""),
        "example": lambda: sandbox.write(f"examples/{name}/dag.py", ""),
        "harness": lambda: (harness / "leoflow_compat" / "new.py").touch(),
    }
    for input_name, change in changes.items():
        change()
        assert not is_reused(), input_name
    assert is_reused()
    sandbox.run("run", status=0)
    assert not sandbox.result(f"{name}-3.2")["reused"]


def test_only_an_edit_that_a_cell_can_reach_runs_it_again(sandbox):
    sandbox.copy("shim/src", "shim/pyproject.toml", "shim/README.md")
    fallback = """
        try:
            from airflow.utils.newer import ANSWER
        except ImportError:
            ANSWER = 42
    """
    name = sandbox.provider(hook=HOOK.replace("42", "ANSWER") + textwrap.dedent(fallback))
    sandbox.run("matrix", status=0)
    sandbox.append("shim/src/airflow/_leoflow/google.py", "# an edit")
    sandbox.write("shim/src/airflow/utils/unrelated.py", "ANSWER = 41")
    assert "1 reused" in sandbox.run("matrix", status=0)
    assert "| pass 1.0 |" in sandbox.read("reports/README.md")

    sandbox.write("shim/src/airflow/utils/newer.py", "ANSWER = 41")
    assert "assert 41 == 42" in sandbox.run("matrix", status=1)
    assert sandbox.result(f"{name}-3.2")["cause"]["kind"] == "shim"


def test_another_python_or_server_version_runs_the_cell_again(sandbox, monkeypatch):
    sandbox.provider(entry='services = ["redis"]')
    for name in ("UV_FIND_LINKS", "LEOFLOW_COMPAT_BACKEND"):
        monkeypatch.setenv(name, sandbox.env[name])
    monkeypatch.delenv("LEOFLOW_COMPAT_PARENT", raising=False)

    def is_reused():
        project = Project(sandbox.root)
        cells, store = select(project, []), ResultStore(project.results)
        [found] = engine.run(project, cells, Options(reuse=True), store, lambda _: None)
        assert found.status == "pass"
        return found.reused

    assert [is_reused(), is_reused()] == [False, True]
    monkeypatch.setattr(Conda, "builds", lambda *_: ["redis-server-8.99"])
    assert [is_reused(), is_reused()] == [False, True]
    find = Uv._find_python
    version = f"{sys.version_info.major}.{sys.version_info.minor}.99"
    monkeypatch.setattr(
        Uv, "_find_python", lambda self: dataclasses.replace(find(self), version=version)
    )
    assert not is_reused()


def test_a_venv_is_reused_until_it_holds_something_else(sandbox):
    name = sandbox.provider(
        "import importlib.util\ndef test_no_stray(): assert not importlib.util.find_spec('stray')"
    )
    venv = sandbox.cache / "venvs" / f"{name}-3.2"
    sandbox.run("run", status=0)
    (venv / "witness").touch()
    sandbox.run("run", status=0)
    assert (venv / "witness").exists()

    stray = sandbox.wheel("stray", "1.0", {"stray.py": ""})
    subprocess.run([find_uv_bin(), "pip", "install", "-q", "--python", venv, stray], check=True)
    sandbox.run("run", status=0)
    assert not (venv / "witness").exists()


def test_a_run_with_pytest_arguments_leaves_the_cells_result(sandbox):
    name = sandbox.provider("def test_one(): pass\ndef test_two(): pass")
    sandbox.run("run", status=0)
    before = sandbox.result(f"{name}-3.2")
    assert "1 passed" in sandbox.run("run", "--", "-k", "one", "-n", "2", status=0)
    test = f"smoke/{name}/test_demo.py::test_two"
    assert "1 passed" in sandbox.run("run", "--", test, "--junitxml=out.xml", status=0)
    assert "test_two" in sandbox.read("out.xml")
    assert "No test was found or selected" in sandbox.run("run", "--", "-k", "none", status=1)
    assert "unrecognized arguments: --nonsense" in sandbox.run("run", "--", "--nonsense", status=1)
    assert sandbox.result(f"{name}-3.2") == before
