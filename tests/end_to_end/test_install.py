import json
import os
import subprocess
import sys

import pytest
from sandbox import PYTHON
from uv import find_uv_bin

from leoflow_compat.dag import leoflow_yaml, target
from leoflow_compat.errors import CompatError
from leoflow_compat.packages import distributions

UV = find_uv_bin()


@pytest.fixture
def box(sandbox):
    sandbox.env.pop("VIRTUAL_ENV", None)
    sandbox.env.pop("PIP_CONSTRAINT", None)
    sandbox.env["UV_CACHE_DIR"] = os.environ.get("UV_CACHE_DIR") or str(sandbox.cache / "uv")
    sandbox.append("matrix.toml", "[providers]")
    return sandbox


def project(box, *dependencies, more=""):
    box.write(
        "my dags/leoflow.yaml",
        f"dag_id: demo\npython_version: {PYTHON}\n{more}\n"
        f"dependencies: {json.dumps(dependencies)}\n",
    )
    return box.root / "my dags" / ".venv"


def installed(venv):
    found = distributions.installed(next(venv.glob("lib/*/site-packages")))
    return {name: each.version for name, each in found.items()}


def tool(box, *command, status=0, **env):
    done = subprocess.run(command, env=box.env | env, cwd=box.root, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_it_adds_what_listed_providers_and_those_they_bring_need(box):
    for name in ("first", "second", "unused"):
        box.wheel(f"demo-{name}-need", "1.0", {})
    box.provider(entry='needs = ["demo-unused-need"]')
    inner = box.provider(entry='needs = ["demo-second-need"]')
    outer = box.provider(entry='needs = ["demo-first-need"]', requires=[f"{inner}-provider"])
    venv = project(box, f"{outer.upper()}_Provider>=1")

    box.run("install", "my dags/leoflow.yaml", status=0)

    needs = {name for name in installed(venv) if name.endswith("-need")}
    assert needs == {"demo-first-need", "demo-second-need"}
    code = f"from airflow.providers.{outer}.hooks.demo import DemoHook; print(DemoHook().answer())"
    assert tool(box, venv / "bin/python", "-c", code) == "42\n"
    tool(box, UV, "pip", "check", "--python", venv)


def test_the_harnesss_own_python_serves_when_none_is_on_the_path(box):
    venv = project(box)
    box.run("install", "my dags", status=0, PATH="/nowhere", UV_PYTHON_INSTALL_DIR="/nowhere")
    assert "+leoflow" in installed(venv)["apache-airflow"]


def test_real_airflow_stays_out_however_it_is_asked_for(box):
    name = box.provider()
    box.wheel("demo-plugin", "1.0", {}, ["apache-airflow-core", "apache-airflow-task-sdk"])
    named = [f"Apache_Airflow[{name}]==3.1.0", "apache-airflow-core", "apache-airflow-task-sdk>=1"]
    venv = project(box, *named, "demo-plugin")

    assert "stands in for apache-airflow-core" in box.run("install", "my dags", status=0)

    found = installed(venv)
    assert [each for each in found if each.startswith("apache-airflow")] == ["apache-airflow"]
    assert found["apache-airflow"].startswith("3.2.2+leoflow")
    assert f"{name}-provider" in found


def test_later_upgrades_keep_the_shim_with_nothing_to_set(box):
    name = box.provider()
    venv = project(box, "pip", f"{name}-provider")
    box.run("install", "my dags", status=0)
    shim = installed(venv)["apache-airflow"]
    box.release(name, "2.0")
    box.wheel("apache-airflow", "99.0", {})
    pip, upgrade = (venv / "bin/python", "-m", "pip", "install"), f"pip install -U {name}-provider"

    tool(box, *pip, "--no-index", "-f", box.index, "--upgrade", "apache-airflow")
    tool(box, UV, *upgrade.split(), "--directory", venv.parent)
    script = f'. "$1/bin/activate" && "$2" {upgrade} && deactivate && echo "[$UV_CONSTRAINT]"'
    assert tool(box, "bash", "-c", script, "bash", venv, UV) == "[]\n"

    found = installed(venv)
    assert (found["apache-airflow"], found[f"{name}-provider"]) == (shim, "2.0")


def test_the_environment_follows_the_file_and_keeps_what_the_user_installed(box):
    for name in ("inner", "shared"):
        box.wheel(f"demo-{name}", "1.0", {})
    box.wheel("demo-dropped", "1.0", {}, ["demo-inner", "demo-shared"])
    venv = project(box, "demo-dropped")
    box.run("install", "my dags", status=0)
    tool(box, UV, "pip", "install", "-p", venv, box.wheel("demo-own", "1.0", {}, ["demo-shared"]))
    project(box)
    moved = venv.parent.rename(box.root / "moved") / ".venv"

    box.run("install", "moved", status=0)

    assert {n for n in installed(moved) if n.startswith("demo")} == {"demo-own", "demo-shared"}
    assert moved.as_uri() in (moved / "pip.conf").read_text()
    for file in ("share/leoflow/constraints.txt", "bin/activate"):
        assert "my%20dags" not in (moved / file).read_text()


def test_a_listed_package_gets_what_it_imports_that_came_with_airflow(box):
    files = {
        "plugin/lazy.py": "def later(): import termcolor",
        "plugin/guarded.py": "try: import pygtrie\nexcept ImportError: import dill",
        "plugin/listener.py": "from airflow.listeners import hookimpl",
        "plugin/tests/test_it.py": "import dill",
    }
    box.wheel("demo-plugin", "1.0", files, ["apache-airflow"])
    box.wheel("demo-plain", "1.0", {"plain.py": "import natsort"}, ['natsort; extra == "sort"'])
    venv = project(box, "demo-plugin", "demo-plain")

    output = box.run("install", "my dags", status=0)

    assert "Adding termcolor: demo-plugin uses it without declaring it." in output
    assert installed(venv).keys() >= {"termcolor", "pygtrie", "pluggy"}
    assert installed(venv).keys().isdisjoint({"natsort", "dill"})


def test_replacing_airflow_removes_what_only_it_needed(box):
    for name in ("only", "shared", "extra"):
        box.wheel(f"demo-{name}", "1.0", {})
    box.wheel("demo-web", "1.0", {}, ['demo-extra; extra == "all"'])
    files = {"airflow/__init__.py": "", "airflow/jobs/__init__.py": ""}
    box.wheel("apache-airflow-core", "99.0", files, ["demo-only", "demo-shared", "demo-web[all]"])
    box.wheel("apache-airflow", "99.0", {}, ["apache-airflow-core"])
    box.wheel("demo-own", "1.0", {}, ["demo-shared", "apache-airflow"])
    venv = project(box)
    tool(box, UV, "venv", "--python", sys.executable, venv)
    tool(box, UV, "pip", "install", "-p", venv, "demo-own")
    tool(box, venv / "bin/python", "-c", "import airflow.jobs")

    box.run("install", "my dags", "--replace-airflow", status=0)

    found = {name for name in installed(venv) if name.startswith(("demo", "apache"))}
    assert found == {"apache-airflow", "demo-own", "demo-shared"}
    tool(box, venv / "bin/python", "-c", "import airflow._leoflow")
    tool(box, venv / "bin/python", "-c", "import airflow.jobs", status=1)


def test_the_minor_can_be_changed_and_a_provider_that_needs_a_newer_one_is_refused(box):
    box.append("matrix.toml", '[[airflow]]\nversion = "3.3.2"\nreleased = 2026-09-17T08:40:00Z')
    box.replace("matrix.toml", "05:21:00Z", '05:21:00Z\nleoflow = ["0.2"]')
    box.wheel("demo-modern", "1.0", {}, ["apache-airflow>=3.3"])
    venv = project(box, "demo-modern")
    assert "beside the shim for Airflow 3.2" in box.run("install", "my dags", status=1)
    assert not venv.exists()

    project(box)
    box.run("install", "my dags", status=0)
    project(box, "demo-modern")
    box.run("install", "my dags", "--airflow", "3.3", status=0)
    assert installed(venv)["apache-airflow"].startswith("3.3.2+leoflow")


@pytest.mark.parametrize("name", ["apache-airflow", "apache-airflow-task-sdk"])
def test_an_environment_with_real_airflow_is_refused(box, name):
    venv = box.root / "active"
    tool(box, UV, "venv", "--python", sys.executable, venv)
    tool(box, UV, "pip", "install", "--python", venv, box.wheel(name, "3.2.2", {}))
    project(box)

    output = box.run("install", "my dags", status=2, VIRTUAL_ENV=str(venv))

    assert f"has real Airflow ({name} 3.2.2)" in output
    assert installed(venv) == {name: "3.2.2"}


def test_nothing_changes_with_airflow_compat_false_or_with_bad_input(box):
    venv = project(box, "six", more="airflow_compat: false")
    assert "says `airflow_compat: false`" in box.run("install", "my dags", status=0)
    project(box, "--no-deps")
    assert "is not a requirement" in box.run("install", "my dags", status=2)
    project(box, more="connectors: [postgress]")
    assert "Did you mean postgres?" in box.run("install", "my dags", status=2)
    project(box)
    for python in ("nowhere", "my dags", "matrix.toml"):
        assert python in box.run("install", "my dags", "--python", python, status=2)
    assert not venv.exists()


def test_the_harnesss_own_environment_is_used_only_when_named(box, monkeypatch):
    beside = project(box)
    settings = leoflow_yaml.read(beside.parent / "leoflow.yaml")
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert target.locate(settings, None) == beside

    monkeypatch.delenv("VIRTUAL_ENV")
    monkeypatch.setattr(sys, "prefix", str(beside))
    beside.mkdir()
    with pytest.raises(CompatError, match="--python"):
        target.locate(settings, None)
    assert target.locate(settings, str(beside)) == beside


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_the_wheel_and_an_extra_install_with_plain_tools(box, installer):
    box.copy("matrix.toml", "locks/providers.txt")
    box.run("shim", "3.2", status=0)
    [wheel], venv = box.root.glob("dist/*.whl"), box.root / "plain"
    tool(box, UV, "venv", "--seed", "--python", sys.executable, venv)
    python = venv / "bin/python"
    if installer == "pip":
        tool(box, python, "-m", "pip", "install", "--no-compile", f"{wheel}[sqlite]")
    else:
        tool(box, UV, "pip", "install", "--python", venv, f"{wheel}[sqlite]")

    assert tool(box, python, "-m", "pip", "check") == "No broken requirements found.\n"
    assert "apache-airflow-core" not in installed(venv)
    code = (
        "from airflow.providers.sqlite.hooks.sqlite import SqliteHook\n"
        "print(SqliteHook().get_records('SELECT 1'))"
    )
    connection = json.dumps({"conn_type": "sqlite", "host": str(box.root / "demo.db")})
    assert "[(1,)]" in tool(box, python, "-c", code, AIRFLOW_CONN_SQLITE_DEFAULT=connection)
