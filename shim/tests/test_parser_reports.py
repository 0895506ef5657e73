"""Whole reports of the parser, and the processes that make them."""

import json
import os
import signal
import subprocess
from datetime import datetime, timedelta
from pathlib import Path
from unittest import mock

import pytest
from airflow._leoflow import parser
from airflow._leoflow.parser import batch as batches
from airflow._leoflow.parser import problems
from airflow._leoflow.parser.placeholder import Placeholder, UnknownValueError
from airflow._leoflow.refusal import Location
from airflow.sdk import DAG, BaseOperator, BaseSensorOperator

HEADER = "from airflow.sdk import DAG, BaseHook, TaskGroup, Variable, task, task_group, timezone\n"
STANDARD = "airflow.providers.standard"


def said(report):
    return [(each["line"], each["message"]) for each in report["problems"]]


def listed(report, key):
    return [(each["module"], each["line"]) for each in report[key]]


def test_a_report_has_these_parts_and_no_others(batch):
    [report] = batch(f"{HEADER}import absent.inner, airflow.providers.ftp\nDAG('d')")
    at = {"file": str(Path("dag0.py").absolute()), "line": 2}
    ftp = {"module": "airflow.providers.ftp", "distribution": "apache-airflow-providers-ftp"}
    assert report == {
        "dags": [{"dag_id": "d", "tasks": [], "edges": []}],
        "providers": [ftp | at],
        "problems": [],
        "unresolved": [{"module": "absent", **at}],
        "files": [at["file"]],
        "notes": [],
    }


def test_values_that_only_a_task_has_leave_options_at_their_defaults(batch):
    [report] = batch(f"""{HEADER}import absent
from airflow.io.path import ObjectStoragePath
from airflow.listeners import hookimpl
from airflow.providers.common.compat.sdk import AirflowSkipException, Other
from airflow.providers.common.compat import sdk
n = BaseHook.get_connection("c").port
with DAG("d", max_active_runs=n, default_args={{"retries": n, "owner": "o"}}, tags=["t"]) as d:
    t = task(lambda: 0, task_id="t", pool_slots=n)().operator
assert (d.max_active_runs, t.retries, t.owner, t.pool_slots) == (16, 0, "o", 1)
assert issubclass(AirflowSkipException, Exception) and not hasattr(sdk, "__all__")
assert (repr(n), repr(timezone.parse("x"))) == ("<the connection 'c'.port>", "<a parsed date>")
DAG(Variable.get("name"))""")
    [(line, message)] = said(report)
    assert (line, "not Placeholder: <the variable 'name'>" in message) == (13, True)
    assert listed(report, "unresolved") == [("absent", 2)]


def test_a_refusal_says_what_is_refused_once_for_each_task(batch):
    uses = {
        "task_group(lambda a: 0, group_id='g').expand(a=[1])": [
            "A TaskGroup",
            "Dynamic task mapping",
        ],
        "task(lambda: 0, task_id='t')().as_setup()": ["A setup or teardown task"],
        "from airflow.providers.x.operators.x import XPodOperator as X; X(task_id='t')": [
            "The operator XPodOperator"
        ],
        "from airflow.providers.x.operators.x import BranchPodOperator as X; X(task_id='t')": [
            "Branching with BranchPodOperator"
        ],
        "from airflow.providers.x.operators import X; X(task_id='t', default_args=DEFER)": [
            "Deferring (X)"
        ],
        "from airflow.providers.x.operators import X; X(task_id='t', deferrable='later')": [],
        "import airflow.providers.x.hooks.x": [
            "Importing airflow.providers.x.hooks.x while the DAG loads"
        ],
        "try: import airflow.providers.x.hooks.x\n except ImportError: pass": [],
        "from leoflow import dbt_group; dbt_group('a'); task.docker(id, task_id='t')(0)": [
            "The operator @task.docker"
        ],
        "[task(lambda: 0, task_id=r, trigger_rule=r)() for r in RULES.split()]": [],
    }
    before = "DEFER, RULES = {'deferrable': True}, 'all_failed all_done one_success one_failed'"
    reports = batch(*(f"{HEADER}{before}\nwith DAG('d'):\n {use}" for use in uses))
    assert [[text.partition(" is not s")[0] for _, text in said(r)] for r in reports] == [
        *uses.values()
    ]


def test_the_standard_provider_is_needed_for_what_its_stand_in_lacks(batch):
    needs = {
        f"import {STANDARD}.operators.bash": [],
        f"from {STANDARD}.operators.bash import *": [],
        f"import {STANDARD}.operators.hitl": [f"{STANDARD}.operators.hitl"],
        f"def f(): from {STANDARD}.operators import hitl": [f"{STANDARD}.operators"],
        "task.external_python(lambda: 0, task_id='t')()": [f"{STANDARD}.decorators"],
        "from airflow.sensors.bash import BashSensor as S; S(task_id='t')": [
            f"{STANDARD}.sensors.bash"
        ],
        "try: import airflow.providers.ftp\n except ImportError: import airflow.providers.ssh": [],
    }
    reports = batch(*(f"{HEADER}with DAG('d'):\n {use}" for use in needs))
    assert [[each["module"] for each in r["providers"]] for r in reports] == [*needs.values()]


def test_a_function_that_runs_elsewhere_may_import_what_is_not_here(batch):
    body = "def f():\n import airflow.providers.ftp, airflow.absent\n"
    here, away = batch(
        *(f"{HEADER}{body}with DAG('d'): task.{kind}(f)()" for kind in ("python", "virtualenv"))
    )
    assert (listed(here, "providers"), len(said(here))) == ([("airflow.providers.ftp", 3)], 1)
    assert (listed(away, "providers"), said(away)) == ([(f"{STANDARD}.decorators", 4)], [])


def test_a_failed_load_is_one_problem_with_the_last_variables_that_it_missed(batch):
    reads = "import os\nfor name in 'AABCDEF': os.getenv(name)\n"
    empty, raises, imports, cycle = batch(
        reads,
        f"{reads}import shutil; os.environ.clear(); shutil.get_terminal_size(); raise OSError(1)",
        f"{reads}import absent",
        f"{HEADER}with DAG('d'): t = task(id)(0); t >> t\nDAG('d')",
        installed=True,
    )
    unset = " (It read what is not set: B, C, D, E, F.)"
    assert said(empty) == [
        (1, f"The file makes no DAG. A function under @dag must also be called.{unset}")
    ]
    assert (said(raises), raises["problems"][0]["unset"]) == (
        [(3, f"OSError: 1{unset}")],
        [*"ABCDEF"],
    )
    assert said(imports) == [(3, "ModuleNotFoundError: No module named 'absent'")]
    assert listed(imports, "absent") == [("absent", 3)]
    assert [line for line, _ in said(cycle)][:2] == [2, 3]
    assert {each["kind"] for r in (empty, cycle) for each in r["problems"]} == {"error"}


def test_where_providers_are_real_those_that_are_absent_are_named(batch):
    two = "for n in 'ab': task(task_id=n{})((lambda n: lambda: n)(n))()"
    absent, refused, failed, unfound = batch(
        f"{HEADER}from {STANDARD}.sensors.bash import BashSensor\nDAG('d')\n"
        "def f(): from . import sibling",
        f"{HEADER}with DAG('d'):\n " + two.format(", trigger_rule='always'"),
        f"{HEADER}with DAG('d'):\n {two.format('')}\n1 / 0",
        f"{HEADER}from {STANDARD}.operators.empty import EmptyOperator\nwith DAG('d'):\n"
        f" EmptyOperator(task_id='e')\n {two.format('')}",
        installed=True,
    )
    assert listed(absent, "absent") == [(f"{STANDARD}.sensors.bash", 2)]
    assert [[each["kind"] for each in r["problems"]] for r in (refused, failed, unfound)] == [
        ["unsupported"],
        ["error"],
        ["error", "error"],
    ]


def test_a_file_loads_as_its_own_module_in_the_last_of_its_folders(batch, tmp_path):
    paths = [str(tmp_path / name) for name in "abc"]
    list(map(os.mkdir, paths))
    check = f"""{HEADER}import os, sys
assert (os.getcwd(), sys.path[:4]) == ({paths[-1]!r}, {[str(tmp_path), *paths]})
assert sys.modules["dag0"].__file__ == __file__
DAG("d")"""
    assert said(*batch(check, paths=paths)) == []


def test_a_file_that_dies_is_reported_with_the_end_of_its_output(batch):
    loud, forks = batch(
        r"import os; os.write(1, b'a' * 900 + b'\xff'); os._exit(4)",
        "import os\nif os.fork(): os._exit(os.wait()[1])",
    )
    assert loud == {"status": 4, "output": "a" * 599 + "\ufffd"}
    assert forks == {"status": 0, "output": "dag1.py:2 forked.\n"}


def test_a_fault_in_the_parser_itself_is_reported_with_its_traceback(batch):
    [report] = batch("", leoflow="latest")
    assert (report["status"], "'latest' is not a Leoflow release" in report["output"]) == (1, True)


def test_files_with_the_same_libraries_import_them_once(batch):
    """`python -m` puts the working folder on the path, so a library can lie there."""
    Path("flows").mkdir()
    Path("library.py").write_text(f"print(end='x', file=open({str(Path.cwd())!r} + '/n', 'a'))")
    Path("flows/own.py").write_text("import absent, library")
    sure = "import own\nif 0: import a\ntry: import b\nexcept ImportError: import c"
    jobs = [{"file": str(Path(f"flows/{n}.py").absolute()), "paths": []} for n in "xy"]
    for job in jobs:
        Path(job["file"]).write_text(f"import library\n{sure}\nfrom . import d")
        job["report"] = f"{job['file']}.json"
    assert batches._libraries(jobs[0]) == ("absent", "library")
    for installed, imports in ((True, "x"), (False, "xx")):
        Path("n").write_text("")
        batch(jobs=jobs, installed=installed)
        assert Path("n").read_text() == imports


@pytest.mark.parametrize(("files", "sharing"), [(1, 0), (2, 1), (3, 1)])
def test_only_several_files_with_libraries_are_worth_a_process_to_share(files, sharing):
    Path("a.py").write_text("import json")
    jobs = [{"file": str(Path(name).absolute()), "paths": []} for name in ("a.py", "b.py")]
    with (
        mock.patch.multiple(
            batches, **dict.fromkeys(["_fork", "_supervise"], mock.DEFAULT)
        ) as made,
        mock.patch("os.waitpid"),
        mock.patch("signal.signal"),
    ):
        batches.main({"installed": True, "jobs": jobs * files})
    alone = files if sharing else 2
    assert (made["_fork"].call_count, made["_supervise"].call_count) == (sharing, alone)


def test_a_file_that_keeps_its_report_from_being_written_has_only_a_status(batch):
    [report] = batch("import os; os.replace = lambda *_: None")
    assert report == {"status": 0, "output": ""}


def test_a_dag_gets_no_input_and_its_output_stays_out_of_the_report(python):
    Path("dag.py").write_text("import sys; print('noise', repr(sys.stdin.read()))")
    done = python("-m", "airflow._leoflow.parser", "dag.py", PYTHONUNBUFFERED="")
    assert (done.stderr, json.loads(done.stdout)["dags"]) == ("noise ''\n", [])


def test_the_function_keeps_the_callers_path_and_names_the_release(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "own")
    with mock.patch.object(subprocess, "run", return_value=mock.Mock(stdout="{}")) as run:
        assert parser.parse("-dag.py", leoflow="0.0") == {}
    (command,), options = run.call_args
    assert command[-3:] == ["--leoflow=0.0", "--", "-dag.py"]
    assert options["env"]["PYTHONPATH"].endswith(f"{os.pathsep}own")
    assert (options["timeout"], options["check"]) == (60, True)


def test_an_error_is_placed_at_the_innermost_line_of_the_authors():
    scope, elsewhere = {}, Location("other.py", 9)
    text = "import json\ndef f(): json.loads('')\ndef g(): f()\ndef h(): g()"
    exec(compile(text, "own.py", "exec"), scope)
    with pytest.raises(ValueError, match="Expecting") as raised:
        scope["h"]()
    errors = [raised.value, SyntaxError("", ("own.py", None, 0, "")), SyntaxError(), OSError()]
    places = [("own.py", 2), ("own.py", 1), elsewhere, elsewhere]
    assert [problems.place(error, elsewhere) for error in errors] == places
    syntax = SyntaxError("wrong", ("own.py", 3, 0, ""))
    assert problems.from_error(syntax, elsewhere)["message"] == "SyntaxError: wrong"


@pytest.mark.parametrize(
    "use", [lambda p: not p, lambda p: p == 1, lambda p: p < 1, lambda p: p >> 1, len, int, list]
)
def test_an_author_can_decide_nothing_by_a_placeholder(use):
    with pytest.raises(UnknownValueError, match=r"needs the value of lib\.x while it loads"):
        use(Placeholder("lib").x)


def test_a_placeholder_can_be_passed_around_and_the_shim_may_compare_it():
    value, library = Placeholder("lib"), {"__name__": "airflow.own"}
    assert eval("lambda p, q: (bool(p), p == p, p == q)", library)(value, 1) == (True, True, False)
    assert f"{(value['k'] + 1).partial(1):>20}" == "<lib.partial()>"
    assert datetime(2026, 1, 1, tzinfo=value).utcoffset() == timedelta()
    assert not hasattr(value, "_private")


def test_a_placeholder_that_is_given_one_function_is_a_decorator():
    def function(): ...

    value = Placeholder("lib.wrap")
    assert (value(function), value(int)) == (function, int)
    calls = value(), value(function, 1), value(function, a=1), value(task_id="t"), value.X(1)
    assert {type(made) for made in calls} == {Placeholder}


def test_a_placeholder_named_like_an_operator_is_one():
    class Own(Placeholder("lib.LoadOperator")): ...

    class Other(Placeholder("lib.Model"), strict=True): ...

    with DAG("d"):
        made = [Own(task_id="a", table=1), Placeholder("lib.sensors.x.Wait")(task_id="b")]
        made.append(Placeholder("lib.LoadOperator").partial(task_id="c", x=1).expand(y=[1]))
        groups = [Placeholder("lib.OwnTaskGroup")().group_id for _ in "ab"]
    assert all(isinstance(each, BaseOperator) for each in made)
    assert [isinstance(each, BaseSensorOperator) for each in made] == [False, True, False]
    assert (made[2].task_type, made[2].operator_class.__module__) == ("LoadOperator", "lib")
    assert type(made[0]).__base__ is made[2].operator_class
    assert (groups, repr(Other(1).field)) == (["group", "group__1"], "<Other.field>")
    assert isinstance(Placeholder("lib.LoadOperator").zone, Placeholder)


def test_each_step_of_a_batch_has_the_timeout_and_no_alarm_outlives_its_step():
    with (
        mock.patch.object(batches, "_fork"),
        mock.patch.multiple(
            os, killpg=mock.DEFAULT, waitpid=mock.Mock(return_value=(1, 0))
        ) as made,
        mock.patch.multiple(signal, alarm=(alarm := mock.Mock()), signal=mock.DEFAULT),
    ):
        made["killpg"].side_effect = [ProcessLookupError, PermissionError]
        batches._share(("absent",), [{"report": name} for name in "ab"], {"timeout": 7})
    assert [call.args[0] for call in alarm.call_args_list] == [7, 0] * 3
    assert made["killpg"].call_count == 2


def test_a_file_loads_in_a_session_that_ends_itself_soon_after_the_timeout(batch):
    check = f"""{HEADER}import os, signal
assert 30 < signal.alarm(0) <= 35 and os.getsid(0) == os.getpid()
assert {{signal.getsignal(n) for n in (signal.SIGTERM, signal.SIGALRM)}} == {{signal.SIG_DFL}}
DAG("d")"""
    assert [said(report) for report in batch(check, check)] == [[], []]


def test_a_provider_behind_an_old_path_is_listed_beside_any_other(batch):
    email = "from airflow.operators.email import EmailOperator as E\nE(task_id='t', dag=DAG('d'))"
    others = ["airflow.providers.ftp", "airflow.providers.ssh"]
    reports = batch(*(f"{HEADER}import {other}\n{email}" for other in others))
    assert [[each["module"] for each in report["providers"]] for report in reports] == [
        [other, "airflow.providers.smtp.operators.smtp"] for other in others
    ]


def test_a_failed_import_is_a_problem_wherever_the_other_problems_lie(batch):
    [report] = batch("def f(): import a\n1 / 0\ndef g(): import b", installed=True)
    assert [line for line, _ in said(report)] == [2, 1, 3]
    assert listed(report, "absent") == [("a", 1), ("b", 3)]


def test_a_missing_module_of_a_package_that_is_here_is_a_mistake(batch):
    Path("space").mkdir()
    mistake, namespace = batch("import json.absent", f"{HEADER}import space.absent\nDAG('d')")
    assert said(mistake) == [(1, "ModuleNotFoundError: No module named 'json.absent'")]
    assert (said(namespace), listed(namespace, "unresolved")) == ([], [("space.absent", 2)])
