"""Parser mode, run with no provider installed."""

import json
import textwrap
from pathlib import Path

import pytest
from airflow._leoflow import parser
from airflow._leoflow.parser.environment import hidden_modules

HEADER = "from airflow.sdk import DAG, BaseOperator, TaskGroup, Variable, task\n"


@pytest.fixture
def parse(python):
    def parse(source, *options):
        Path("dag.py").write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
        done = python("-m", "airflow._leoflow.parser", "dag.py", *options)
        assert done.returncode == 0
        return json.loads(done.stdout)

    return parse


def test_tasks_edges_and_providers_are_reported(parse):
    report = parse("""
        import os
        from airflow.providers.postgres.hooks.postgres import PostgresHook
        from airflow.providers.standard.operators.bash import BashOperator
        from airflow.sdk import DAG, task

        class Mine(PostgresHook): ...

        @task
        def load():
            from airflow.providers.microsoft.azure.hooks import wasb

        print("noise"); os.system("echo more")
        with DAG("demo", default_args={"hook": Mine(postgres_conn_id="p").conn}):
            first = BashOperator(task_id="b", bash_command="true")
            first >> load()
    """)
    tasks = [
        {"task_id": "b", "operator": "BashOperator", "line": 14},
        {"task_id": "load", "operator": "@task", "line": 15},
    ]
    assert report["dags"] == [{"dag_id": "demo", "tasks": tasks, "edges": [["b", "load"]]}]
    assert [(found["distribution"], found["line"]) for found in report["providers"]] == [
        ("apache-airflow-providers-postgres", 2),
        ("apache-airflow-providers-microsoft-azure", 10),
    ]
    assert [(found["kind"], found["line"]) for found in report["problems"]] == [("unsupported", 2)]


def test_providers_are_found_in_the_modules_beside_the_dag(parse):
    Path("lib").mkdir()
    Path("lib/__init__.py").write_text("from . import store")
    Path("lib/store.py").write_text("from airflow.providers import redis")
    report = parse(f"{HEADER}DAG('d')\ndef later():\n    import lib")
    (found,) = report["providers"]
    assert (found["module"], Path(found["file"]).name) == ("airflow.providers.redis", "store.py")


@pytest.mark.parametrize(
    ("statement", "needed"),
    [
        ("from airflow.providers.http.operators.http import HttpOperator", True),
        ("from airflow.providers.standard.sensors.python import PythonSensor", False),
        ("from airflow.providers.standard.sensors.filesystem import FileSensor", True),
        ("from airflow.providers.standard.operators import empty", False),
        ("if (TYPE_CHECKING := 0): ...\nif TYPE_CHECKING: import airflow.providers.ftp", False),
        ("def f(): from airflow.providers.http.hooks.http import HttpHook", True),
        ("from airflow.providers.standard.operators.python import ExternalPythonOperator", True),
        ("with DAG('e'): task.virtualenv(task_id='v', requirements=['x'])(lambda: 1)()", True),
    ],
)
def test_a_provider_is_listed_only_if_it_is_needed(parse, statement, needed):
    report = parse(f"{HEADER}DAG('d')\n{statement}")
    assert (bool(report["providers"]), report["problems"]) == (needed, [])


def test_only_the_first_release_sends_a_request_with_no_provider(parse):
    source = f"{HEADER}DAG('d')\nfrom airflow.providers.http.operators.http import HttpOperator"
    assert parse(source, "--leoflow=0.0")["providers"] == []


def provider(path):
    module, _, name = path.rpartition(".")
    return f"from airflow.providers.{module} import {name} as X"


HTTP = provider("http.operators.http.HttpOperator")
ALWAYS, NEVER = ("0.0", "0.1", "0.5.12"), ()


@pytest.mark.parametrize(
    ("imports", "use", "subject", "releases"),
    [
        (provider("amazon.aws.sensors.s3.S3KeySensor"), "X(task_id='t')", "sensor", ["0.0"]),
        ("", "task.sensor(task_id='t')(lambda: 1)()", "sensor", ["0.0"]),
        (provider("ssh.operators.ssh.SSHOperator"), "X(task_id='t')", "SSHOperator", ["0.0"]),
        ("", "task.pyspark(task_id='t')(lambda: 1)()", "@task.pyspark", ["0.0"]),
        (HTTP, "X(task_id='t')", "", NEVER),
        ("class ReadSensor(BaseOperator): ...", "ReadSensor(task_id='t')", "The operator", ALWAYS),
        ("from cosmos import DbtRunOperator as X", "X(task_id='t')", "DbtRunOperator", ALWAYS),
        (HTTP, "X(task_id='t', deferrable=True)", "Deferring", ALWAYS),
        (HTTP, "X.partial(task_id='t').expand(data=[1])", "mapping", ALWAYS),
        (
            provider("common.sql.operators.sql.BranchSQLOperator"),
            "X(task_id='t')",
            "Branching",
            ALWAYS,
        ),
        (
            provider("amazon.aws.operators.eks.EksPodOperator"),
            "X(task_id='t')",
            "container",
            ALWAYS,
        ),
        (
            provider("standard.sensors.external_task.ExternalTaskSensor"),
            "X(task_id='t')",
            "database",
            ALWAYS,
        ),
        ("f = task(task_id='t')(lambda n=0: 1)", "f.expand(n=[1])", "mapping", ALWAYS),
        ("f = task(task_id='t')(lambda: 1)", "f().as_teardown()", "teardown", ALWAYS),
        ("f = task(task_id='t')(lambda: 1)", "task.run_if(bool)(f)()", "run_if", ALWAYS),
        ("f = task(task_id='t', trigger_rule='always')(lambda: 1)", "f()", "rule always", ALWAYS),
        ("f = task(task_id='t', trigger_rule='one_failed')(lambda: 1)", "f()", "", NEVER),
        ("", "task.short_circuit(task_id='t')(lambda: 1)()", "Branching", ALWAYS),
        ("", "task.docker(task_id='t', image='x')(lambda: 1)()", "container", ALWAYS),
        ("", "TaskGroup('g')", "TaskGroup", ALWAYS),
        ("from airflow.sdk import Asset", "DAG('e', schedule=[Asset('a')])", "assets", ALWAYS),
        (
            "from airflow.sdk import Asset",
            "task(task_id='t', outlets=Asset('a'))(lambda: 1)()",
            "outlet",
            ALWAYS,
        ),
        (
            "from airflow.sdk import EventsTimetable as X",
            "DAG('e', schedule=X([]))",
            "timetable",
            ALWAYS,
        ),
        ("", "from airflow.providers.ftp.hooks.ftp import FTPHook", "inside the task", ALWAYS),
        ("", "from airflow.providers.ftp import hooks", "inside the task", ALWAYS),
        ("", "from airflow.operators.bash import BashOperator", "airflow.operators", ALWAYS),
        ("", "Variable.set('k', 'v')", "database", ALWAYS),
    ],
)
@pytest.mark.parametrize("release", ALWAYS)
def test_a_release_refuses_a_feature_at_its_line(parse, imports, use, subject, releases, release):
    report = parse(f"{HEADER}{imports}\nwith DAG('d'):\n    {use}", "--leoflow", release)
    assert [(found["kind"], found["line"]) for found in report["problems"]] == (
        [("unsupported", 4)] if release in releases else []
    )
    for problem in report["problems"]:
        assert subject in problem["message"]
        assert "not supported by Leoflow" in problem["message"]


def test_every_refusal_is_reported_in_one_pass_and_once(parse):
    Path("helpers.py").write_text("\nimport airflow.providers.ftp.hooks.ftp")
    report = parse(f"""{HEADER}import helpers
@task
def a(x):
    from airflow.providers.ssh.hooks.ssh import SSHHook
with DAG("d"):
    with TaskGroup("g"):
        a(0)
    for _ in "ab": a.expand(x=[1])
1 / 0""")
    assert [(Path(found["file"]).name, found["line"]) for found in report["problems"]] == [
        ("dag.py", 10),
        ("dag.py", 7),
        ("dag.py", 9),
        ("helpers.py", 2),
    ]


def test_a_release_that_is_no_number_is_refused(python):
    done = python("-m", "airflow._leoflow.parser", "dag.py", "--leoflow=latest")
    assert (done.returncode, "'latest' is not a Leoflow release" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def broken(:", "SyntaxError"),
        ("1 / 0", "ZeroDivisionError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("DAG('d')", "Two DAGs"),
        ("DAG('e', schedule='61 25 * *')", "no cron expression"),
        ("from airflow.sdk import Dag", "cannot import name 'Dag'"),
        ("def later(): from airflow.utils.db import merge_conn", "shim lacks it"),
        ("from json import lods", "lods"),
        ("for table in Variable.get('tables'): ...", "the variable 'tables'"),
        ("import yaml; assert yaml.safe_load('')['on']", "yaml.safe_load()"),
    ],
)
def test_an_error_is_reported_at_its_line(parse, source, cause):
    (problem,) = parse(f"{HEADER}DAG('d')\n{source}")["problems"]
    assert (problem["kind"], Path(problem["file"]).name, problem["line"]) == ("error", "dag.py", 3)
    assert cause in problem["message"]


def test_packages_that_are_not_installed_do_not_stop_the_parser(parse):
    report = parse("""
        from datetime import datetime
        import pandas as pd, pendulum
        from tenacity import retry
        from airflow.sdk import ObjectStoragePath, Param, Variable, dag, task
        try:
            import ujson
        except ImportError:
            ujson = None
        assert ujson is None

        @task(end_date=datetime(2030, 1, 1, tzinfo=pendulum.timezone("Europe/Paris")))
        @retry(reraise=True)
        def load(bucket) -> pd.DataFrame: ...

        @dag(start_date=pendulum.datetime(2026, 1, 1), schedule="@daily", catchup=True,
             params={"n": Param(1, type="integer")},
             default_args={"retry_delay": pendulum.duration(1)})
        def demo():
            ObjectStoragePath("s3://bucket") / "key"
            load(f"{Variable.get('bucket')}/out")
        demo()
    """)
    assert report["problems"] == []
    assert [found["task_id"] for found in report["dags"][0]["tasks"]] == ["load"]
    assert [found["module"] for found in report["unresolved"]] == ["pandas", "pendulum", "tenacity"]


def test_names_from_common_compat_are_the_real_ones(parse):
    report = parse("""
        from airflow.providers.common.compat.sdk import DAG, task
        with DAG("d"):
            task(task_id="t")(lambda: 1 / 0)()
    """)
    assert (len(report["dags"][0]["tasks"]), report["problems"]) == (1, [])


def test_a_file_with_no_dag_and_a_missing_file_are_errors(parse):
    assert "makes no DAG" in parse(HEADER)["problems"][0]["message"]
    assert "FileNotFoundError" in parser.parse("absent.py")["problems"][0]["message"]


def test_the_function_reads_a_file_saved_on_windows_and_leaves_this_process_alone():
    source = f"\ufeff{HEADER}import airflow.providers.ftp\nDAG('d')\n".replace("\n", "\r\n")
    Path("dag.py").write_bytes(source.encode())
    assert parser.parse("dag.py")["dags"] == [{"dag_id": "d", "tasks": [], "edges": []}]
    with pytest.raises(ModuleNotFoundError):
        __import__("airflow.providers.ftp")


def test_a_provider_behind_an_old_path_is_reported(python):
    source = """from airflow import DAG
from airflow.operators.email import EmailOperator
EmailOperator(task_id="m", dag=DAG("d"))"""
    Path("old.py").write_text(source)
    providers = json.loads(python("-m", "airflow._leoflow.parser", "old.py").stdout)["providers"]
    assert [found["distribution"] for found in providers] == ["apache-airflow-providers-smtp"]


@pytest.fixture
def load(batch):
    """Reports on files, as `check` has them made: in a batch, and with no placeholders."""
    return lambda *sources, **options: batch(
        *(f"{HEADER}dag = DAG('d')\n{source}" for source in sources), installed=True, **options
    )


def lines_with_problems(report):
    return [(Path(found["file"]).name, found["line"]) for found in report["problems"]]


def test_only_an_import_that_can_run_and_fail_is_a_problem(load):
    harmless = [
        "try: import absent\nexcept ImportError: pass",
        "try: import json\nexcept ImportError: import absent",
        "def t():\n try: import json\n except ImportError: import absent",
        "def t():\n try: import absent\n except Exception: pass",
        "def t():\n import contextlib\n with contextlib.suppress(ImportError): import absent",
        "if __name__ == '__main__': import absent",
        "def t():\n import sys\n if sys.version_info < (3,): import absent",
        "def t():\n import sys; sys.path.append('/opt')\n import absent",
    ]
    failing = {
        "def t(): import absent": 3,
        "def t(): from json import lods": 3,
        "def t(): from . import sibling": 3,
        "def t(x):\n if x: import absent": 4,
        "def t():\n try: import gone\n except ImportError: import absent": 5,
        "def t():\n try: import absent\n except ImportError: raise": 4,
    }
    lines = [[line for _, line in lines_with_problems(r)] for r in load(*harmless, *failing)]
    assert lines == [[]] * len(harmless) + [[line] for line in failing.values()]


def test_a_helpers_function_counts_only_if_something_names_it(load):
    Path("helper.py").write_text("def used(): import absent\ndef unused(): import gone")
    (report,) = load("def t():\n import helper\n helper.used()")
    assert lines_with_problems(report) == [("helper.py", 1)]
    assert [Path(file).name for file in report["files"]] == ["dag0.py", "helper.py"]


def test_what_is_absent_is_named_in_full_even_if_the_dag_can_do_without(load):
    (report,) = load("try: from absent.inner import name\nexcept ImportError: pass")
    assert "absent.inner.name" in [found["module"] for found in report["absent"]]


def test_a_function_that_the_runner_cannot_find_is_a_problem(load):
    (report,) = load("with dag:\n for n in 'ab': task(task_id=n)((lambda n: lambda: n)(n))()")
    assert ["two meanings" in found["message"] for found in report["problems"]] == [True, True]


def test_a_file_that_hides_a_module_is_a_problem():
    Path("flows").mkdir()
    Path("flows/json.py").write_text("")
    (found,) = hidden_modules("flows/dag.py", ["flows"])
    assert (found["file"], "module json" in found["message"]) == ("flows/json.py", True)


def test_a_failed_load_names_the_variables_that_were_not_set(load):
    variable, plain = load("Variable.get('job')", "import os; os.getenv('REGION').lower()")
    assert "AIRFLOW_VAR_JOB" in variable["problems"][0]["message"]
    assert "REGION" in plain["problems"][0]["message"]


def test_files_of_one_batch_share_nothing_and_none_stops_the_next(load):
    hangs, exits, forks, last = load(
        "import os; os.environ['LEFT'] = '1'; print('slow', flush=True)\nwhile True: pass",
        "import os; os.write(2, b'last words'); os._exit(3)",
        "import os; os.fork()",
        "import os; assert 'LEFT' not in os.environ",
        timeout=3,
    )
    assert hangs == {"status": None, "output": "slow\n"}
    assert exits == {"status": 3, "output": "last words"}
    assert (len(forks["dags"]), forks["notes"][0][:15]) == (1, "dag2.py:3 forks")
    assert (len(last["dags"]), last["problems"]) == (1, [])


@pytest.mark.parametrize("package", ["dexaflow", "leoflow"])
def test_a_dbt_group_is_a_task_that_leoflow_compiles(parse, package):
    source = (
        f"{HEADER}from {package} import dbt_group\nwith DAG('d'): dbt_group('a') >> dbt_group('b')"
    )
    report = parse(source)
    assert (report["dags"][0]["edges"], report["problems"]) == ([["a", "b"]], [])
