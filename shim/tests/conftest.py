import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import airflow
import jinja2
import markupsafe
import pytest


@pytest.fixture(autouse=True)
def _clean_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("AIRFLOW_", "GOOGLE_", "LEOFLOW_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def deliver(monkeypatch):
    """Set the connection `c`, and return it as a hook would get it."""

    def deliver(text):
        monkeypatch.setenv("AIRFLOW_CONN_C", text)
        return airflow.sdk.BaseHook.get_connection("c")

    return deliver


@pytest.fixture(scope="session")
def shim_alone(tmp_path_factory):
    """A folder that holds the shim and Jinja, and no provider."""
    folder = tmp_path_factory.mktemp("alone")
    for package in (airflow, jinja2, markupsafe):
        source = Path(package.__file__).parent
        shutil.copytree(source, folder / source.name, ignore=shutil.ignore_patterns("providers"))
    return folder


@pytest.fixture
def python(shim_alone):
    """Run Python in a new process. It sees no provider, unless `installed` is set."""

    def python(*arguments, installed=False, **variables):
        env = {**os.environ, **variables}
        if not installed:
            arguments = ("-S", *arguments)
            env |= {"PYTHONPATH": str(shim_alone), "PYTHONDONTWRITEBYTECODE": ""}
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)

    return python


@pytest.fixture
def script(python):
    """Run source as the file dag.py, whose line 1 is the source's first line of code."""

    def script(source, **options):
        Path("dag.py").write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
        return python("dag.py", **options)

    return script


@pytest.fixture
def batch(python):
    """Report on each source, as the files dag0.py, dag1.py and so on, in one process."""

    def batch(*sources, paths=(), **options):
        jobs = []
        for number, source in enumerate(sources):
            file = Path(f"dag{number}.py").absolute()
            file.write_text(source, encoding="utf-8")
            jobs.append({"file": str(file), "paths": paths, "report": f"{file}.json"})
        described = {"leoflow": None, "installed": False, "timeout": 30, "jobs": jobs} | options
        Path("batch.json").write_text(json.dumps(described))
        assert python("-m", "airflow._leoflow.parser.batch", "batch.json").returncode == 0
        return [json.loads(Path(job["report"]).read_text()) for job in jobs]

    return batch
