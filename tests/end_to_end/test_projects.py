"""A full `check` of small projects, which one run covers, and `install` after it."""

import json
import shutil
import subprocess
from typing import NamedTuple

import pytest
from sandbox import PYTHON, Sandbox

HEAD = "from airflow.sdk import DAG, TaskGroup, Variable, dag, task\n"
BASH = """from airflow.providers.standard.operators.bash import BashOperator
with DAG("d"): BashOperator(task_id="a", bash_command="true")
"""
SQLITE = "from airflow.providers.sqlite.hooks.sqlite import SqliteHook"
SQL = """from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator as Query
from airflow.providers.common.sql.sensors.sql import SqlSensor
with DAG("d"):
    SqlSensor(task_id="s", conn_id="c", sql="", mode="reschedule") >> Query(task_id="q", sql="")
"""
DBT = {"models/dbt_project.yml": "name: models"}


def in_task(statement):
    return f'@task\ndef t():\n    {statement}\nwith DAG("d"): t()\n'


class Case(NamedTuple):
    code: str | None
    settings: str = ""
    problems: tuple[str, ...] = ()
    """A part of each, as `line: message`."""
    added: tuple[str, ...] = ()
    files: dict[str, str] = {}


CASES = {
    "connector": Case(in_task(SQLITE), "connectors: [sqlite]", added=("sqlalchemy",)),
    "operator-and-sensor": Case(SQL, "connectors: [sqlite]", added=("sqlalchemy",)),
    "pendulum-came-with-airflow": Case(f"import pendulum\n{BASH}", added=("pendulum",)),
    "yaml-in-a-helper": Case(
        in_task("import helpers"), added=("pyyaml",), files={"helpers.py": "import yaml"}
    ),
    "package-that-nothing-brings": Case(in_task("import polars"), "", ("4: Module",)),
    "provider-that-is-not-listed": Case(in_task(SQLITE), "", ("4: Add apache-airflow-providers",)),
    "misspelt-hook": Case(
        in_task(f"{SQLITE}s"), "connectors: [sqlite]", ("SqliteHooks",), ("sqlalchemy",)
    ),
    "misspelt-distribution": Case(BASH, "dependencies: [six==0.0.99]", ("six==0.0.99",)),
    "misspelt-connector": Case(BASH, "connectors: [postgress]", ("Did you mean postgres",)),
    "misspelt-helper": Case(f"import helpres\n{BASH}", "", ("helpres",), files={"helpers.py": ""}),
    "import-that-never-runs": Case(
        f"try: import json\nexcept ImportError: from airflow.utils.dates import days_ago\n{BASH}"
    ),
    "variable-needed-to-load": Case(
        f'Variable.get("job_settings")\n{BASH}', "", ("AIRFLOW_VAR_JOB_SETTINGS",)
    ),
    "variable-from-the-file": Case(f'assert Variable.get("api_token") == "given-value"\n{BASH}'),
    "task-inside-a-dag-function": Case("@dag\ndef d():\n    @task\n    def t(): ...\n    t()\nd()"),
    "hook-at-the-top-level": Case(
        f"{SQLITE}\n{BASH}", "connectors: [sqlite]", ("2: Importing",), ("sqlalchemy",)
    ),
    "every-blocker-in-one-pass": Case(
        '@task\ndef a(x): ...\nwith DAG("d"):\n    with TaskGroup("g"): a(0)\n    a.expand(x=[1])',
        problems=("5: A TaskGroup", "6: Dynamic"),
    ),
    "trigger-rule": Case(BASH.replace('"true"', '"", trigger_rule="always"'), "", ("always",)),
    "bad-cron": Case(BASH.replace('"d"', '"d", schedule="61 25 * *"'), "", ("cron",)),
    "keys-that-leoflow-refuses": Case(
        BASH, "airflow_compat: true\nschedule: daily", ("3: Remove airflow_compat", "4: Leoflow")
    ),
    "dbt-alone": Case(None, "dbt: {project: models}", files=DBT),
    "dbt-with-no-project": Case(None, "dbt: {project: models}", ("no dbt_project.yml",)),
    "dbt-groups": Case(
        'from dexaflow import dbt_group\nwith DAG("d"): dbt_group("models") >> dbt_group("other")',
        "dbt_groups: {models: {project: models}}",
        ("3: Add other under `dbt_groups`",),
        ("leoflow-compat-authoring",),
        DBT,
    ),
}


def write(box, name, case, python=PYTHON):
    files = {"dexaflow.yaml": f'dag_id: d\npython_version: "{python}"\n{case.settings}'}
    files |= {"dag.py": HEAD + case.code} if case.code else {}
    for path, text in (files | case.files).items():
        box.write(f"{name}/{path}", text)


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("projects") / "repository")
    # With no matrix.toml of the sandbox's, the real one serves.
    shutil.rmtree(box.root)
    for name in ("VIRTUAL_ENV", "UV_FIND_LINKS"):
        box.env.pop(name, None)
    box.write("values.env", "AIRFLOW_VAR_API_TOKEN=given-value")
    for name, case in CASES.items():
        write(box, f"cases/{name}", case)
    yield box
    box.close()


@pytest.fixture(scope="module")
def reports(box):
    output = box.run("check", "cases", "--json", "--env-file", "values.env", status=1)
    return {each["config"].split("/")[1]: each for each in map(json.loads, output.splitlines())}


def test_each_project_has_just_its_problems_and_additions(reports, subtests):
    for name, case in CASES.items():
        with subtests.test(name):
            found = [f"{each['line']}: {each['message']}" for each in reports[name]["problems"]]
            assert len(found) == len(case.problems), found
            assert all(part in text for part, text in zip(case.problems, found, strict=True)), found
            assert tuple(each["requirement"] for each in reports[name]["added"]) == case.added


@pytest.mark.parametrize(
    ("name", "code"),
    [("yaml-in-a-helper", "import dag; dag.t.function()"), ("dbt-groups", "import dag")],
)
def test_what_check_loaded_runs_after_install(box, name, code):
    output = box.run("install", f"cases/{name}", status=0)
    assert f"Adding {CASES[name].added[0]}: " in output
    folder = box.root / "cases" / name
    subprocess.run([folder / ".venv/bin/python", "-c", code], cwd=folder, check=True)


def test_the_dag_loads_on_the_projects_python(box):
    write(box, "newer", Case(f"type Rows = list[int]\n{BASH}"), "3.12")
    assert "No problems." in box.run("check", "newer", status=0)


def test_an_older_release_takes_the_old_key_and_refuses_sensors(box):
    box.run("check", "--quick", "cases/keys-that-leoflow-refuses", "--leoflow", "0.4.2", status=0)
    output = box.run("check", "--quick", "cases/operator-and-sensor", "--leoflow", "0.0", status=1)
    assert "and Airflow 3.2" in output
    assert "The sensor SqlSensor is not supported" in output


def test_leoflows_own_validate_is_run_if_it_is_on_the_path(box):
    folder, tools = "cases/import-that-never-runs", str(box.root / "bin")
    assert "was not run" in box.run("check", folder, status=0, PATH=tools)
    box.write("bin/dexaflow", '#!/bin/sh\necho "$1 refuses ${2##*/}"; exit 1').chmod(0o755)
    output = box.run("check", folder, status=1, PATH=tools)
    assert "`dexaflow validate` says: validate refuses import-that-never-runs" in output


def test_a_damaged_environment_is_built_again(box, tmp_path):
    folder = "cases/pendulum-came-with-airflow"
    env = {"UV_FIND_LINKS": str(tmp_path)}
    before = set(box.cache.glob("projects/venvs/*/bin"))
    box.run("check", folder, status=0, **env)
    for programs in set(box.cache.glob("projects/venvs/*/bin")) - before:
        for package in programs.parent.glob("lib/*/site-packages/pendulum"):
            shutil.rmtree(package)
    assert "adds pendulum" in box.run("check", folder, status=0, **env)


def test_an_image_has_the_projects_files_and_check_holds_it_to_the_project(box):
    case = CASES["yaml-in-a-helper"]
    write(box, "shipped", case._replace(settings="system_packages: ['a; b']"))
    assert "would lack helpers.py" in box.run("check", "shipped", status=0)

    lines = box.run("image", "shipped", "--env", 'A=$B"', status=0).partition("\n\n")[2]

    dockerfile = box.read("shipped/leoflow-image/Dockerfile")
    assert 'COPY ["helpers.py", "/project/helpers.py"]\n' in dockerfile
    assert 'ENV A="\\$B\\""\n' in dockerfile
    assert "a; b" not in dockerfile
    pins = box.read("shipped/leoflow-image/requirements.txt")
    assert "pyyaml==" in pins
    assert "airflow" not in pins
    assert "Set build.dockerfile" in box.run("check", "shipped", status=1)
    box.append("shipped/dexaflow.yaml", lines)
    box.run("check", "shipped", status=0)
    box.append("shipped/dag.py", "import pendulum")
    assert "The project has changed" in box.run("check", "shipped", status=1)
    shutil.rmtree(box.root / "shipped/leoflow-image")
    assert "would build an image with Airflow" in box.run("check", "shipped", status=1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('base_image: "a\\nRUN b"', "not the name of an image"),
        ("include_paths: [$HOME]", "cannot name the path"),
        ("include_paths: [../cases]", "outside the project"),
    ],
)
def test_text_that_a_dockerfile_would_misread_is_refused(box, settings, message):
    write(box, "refused", Case(BASH, settings))
    assert message in box.run("image", "refused", status=2)
    assert not (box.root / "refused/leoflow-image").exists()
