"""Each test runs on the shim's built-in operators, and on the standard provider's."""

import asyncio
import collections
import importlib
import os
import shutil
import threading
import typing
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
from airflow import exceptions as errors
from airflow._leoflow.stand_ins.http.operators.http import HttpOperator
from airflow._leoflow.stand_ins.standard.triggers.temporal import TimeDeltaTrigger
from airflow.sdk import DAG, PokeReturnValue, TaskGroup, get_current_context
from airflow.sdk import task as any_task
from airflow.sdk.definitions.decorators import BUILT_IN
from runner import Echo, run


@pytest.fixture(params=["airflow._leoflow.stand_ins", "airflow.providers"])
def standard(request, tmp_path):
    """The operators and decorators of one of the two, inside a DAG."""
    modules = ["operators.bash", "operators.empty", "operators.python", "sensors.python"]
    modules += [f"decorators.{name}" for name in BUILT_IN.values()]
    names = {}
    for module in (importlib.import_module(f"{request.param}.standard.{m}") for m in modules):
        assert ("stand_ins" in module.__file__) == ("stand_ins" in request.param)
        names |= vars(module)
    with DAG("d", template_searchpath=str(tmp_path), default_args={"region": "eu"}):
        yield SimpleNamespace(**names)


def test_a_function_gets_its_arguments_and_the_context_keys_that_it_names(standard):
    def function(a, b, ds, templates_dict):
        return a, b, ds, templates_dict, get_current_context()["b"]

    operator = standard.PythonOperator(
        task_id="t",
        python_callable=function,
        op_args=["{{ ds }}"],
        op_kwargs={"b": 2},
        templates_dict={"q": "{{ ds }}"},
    )
    assert run(operator, ds="D") == ("D", 2, "D", {"q": "D"}, 2)


def test_a_function_gets_its_arguments_with_an_empty_context(standard):
    operator = standard.python_task(task_id="t")(lambda n=0: n)(5).operator
    assert operator.execute({}) == 5


def test_coroutines_and_generators_are_run_to_their_end(standard):
    async def coroutine(ds):
        return ds

    def generator():
        yield "progress"
        return 7

    assert [run(standard.python_task(f)()) for f in (coroutine, generator)] == ["2026-03-04", 7]
    assert list(run(standard.python_task(task_id="t")(lambda: (n for n in [1]))())) == [1]


def test_a_bound_method_is_a_task_and_an_unbound_one_is_not(standard):
    class Job:
        def load(self, n):
            return n + 1

    assert run(standard.python_task(Job().load)(2)) == 3
    with pytest.raises(TypeError, match="methods"):
        standard.python_task(Job.load)


def test_default_args_and_the_context_fill_a_functions_parameters(standard):
    @standard.python_task
    def f(logical_date, start_date, region, ds=None):
        return logical_date, start_date, region, ds

    assert run(f(logical_date="{{ ds }}", start_date=1), logical_date="ctx") == (
        "2026-03-04",
        1,
        "eu",
        "2026-03-04",
    )


@pytest.mark.parametrize(
    ("hint", "several"),
    [
        (dict, True),
        (typing.Annotated[dict[str, int], "doc"], True),
        (typing.Mapping[str, int], True),
        (collections.OrderedDict, True),
        ("dict[str, int]", True),
        (dict | None, False),
        (list, False),
        ("Missing", False),
    ],
)
def test_a_mapping_as_the_result_type_means_several_outputs(standard, hint, several):
    def f(): ...

    f.__annotations__ = {"return": hint}
    assert standard.python_task(f).multiple_outputs is several


def test_bash_returns_its_last_line_and_knows_its_task(standard):
    command = "echo first; echo $DAY $AIRFLOW_CTX_DAG_OWNER ${HOME:-alone}"
    operator = standard.BashOperator(task_id="b", bash_command=command, env={"DAY": "{{ ds }}"})
    assert run(operator) == "2026-03-04 airflow alone"


def test_bash_options_shape_its_run(standard, tmp_path, monkeypatch):
    monkeypatch.setenv("OUTER", "1")
    options = {"env": {"A": "2"}, "append_env": True, "cwd": str(tmp_path)}
    operator = standard.BashOperator(
        task_id="b", bash_command="touch made; echo $OUTER$A", output_processor=int, **options
    )
    assert (run(operator), Path("made").exists()) == (12, True)
    with pytest.raises(errors.AirflowException, match="cwd"):
        run(standard.BashOperator(task_id="c", bash_command="true", cwd="absent"))


@pytest.mark.parametrize(
    ("code", "options", "error"),
    [
        (3, {}, errors.AirflowException),
        (99, {}, errors.AirflowSkipException),
        (99, {"skip_on_exit_code": None}, errors.AirflowException),
        (3, {"skip_on_exit_code": [3]}, errors.AirflowSkipException),
    ],
)
def test_bash_raises_by_its_exit_code(standard, code, options, error):
    with pytest.raises(error, match=f"exit code {code}") as caught:
        run(standard.BashOperator(task_id="b", bash_command=f"exit {code}", **options))
    assert caught.type is error


def test_a_script_that_ends_like_a_name_runs_from_a_file(standard):
    Path("a.sh").write_text('echo "$0" | grep -c "[.]sh$" # from a.sh\n')
    assert run(standard.BashOperator(task_id="b", bash_command="a.sh")) == "1"


@pytest.mark.timeout(60)
def test_killing_bash_ends_its_children(standard, tmp_path):
    os.mkfifo("started")
    command = "(echo > started; sleep 600); true"
    operator = standard.BashOperator(task_id="b", bash_command=command, cwd=str(tmp_path))
    killer = threading.Thread(target=lambda: (Path("started").read_text(), kill(operator)))
    killer.start()
    # The child holds the output open, so this returns only once the child has ended too.
    with pytest.raises(errors.AirflowException, match="exit code -15"):
        operator.execute({})
    killer.join()


def kill(operator):
    while operator.subprocess_hook.sub_process is None:
        os.sched_yield()
    operator.on_kill()


def test_a_bash_function_returns_a_template_that_sees_its_arguments(standard):
    Path("a.sh").write_text("echo {{ table }} {{ ds }} $X")
    script = standard.bash_task(task_id="t", env={"X": "{{ ds }}"})(lambda table: "a.sh")
    assert run(script(table="sales")) == "sales 2026-03-04 2026-03-04"
    with pytest.raises(TypeError):
        run(standard.bash_task(task_id="blank")(lambda: " ")())


def test_a_function_is_a_sensor(standard):
    answers = iter([0, PokeReturnValue(True, "found")])
    sensor = standard.sensor_task(task_id="t", poke_interval=0)(lambda n, ds: next(answers))
    assert run(sensor(n=1)) == "found"
    assert sensor(n=2).operator.task_id == "t__1"


def test_a_branch_and_a_short_circuit_ask_to_skip(standard):
    branch = standard.branch_task(task_id="branch")(lambda: "a")()
    stop = standard.short_circuit_task(task_id="stop")(lambda go: go)
    first, second = Echo(task_id="a"), Echo(task_id="b")
    branch >> [first, second]
    (closed := stop(go=False)) >> first >> Echo(task_id="c") >> Echo(task_id="t").as_teardown()
    for result, skipped in ((branch, [("b", -1)]), (closed, ["a", "c"])):
        with pytest.raises(errors.DownstreamTasksSkipped) as asked:
            run(result, dag_run=None)
        assert sorted(asked.value.tasks) == skipped
    assert run(first >> stop(go="yes")) == "yes"


@pytest.mark.parametrize(("condition", "met"), [("run_if", False), ("skip_if", True)])
def test_a_condition_becomes_a_hook_that_skips(standard, condition, met):
    decorate = getattr(any_task, condition)(lambda context: (context["met"], "why"))
    hook = decorate(standard.python_task(task_id="t")(lambda: 1)).kwargs["pre_execute"]
    assert hook({"met": not met}) is None
    with pytest.raises(errors.AirflowSkipException, match="why"):
        hook({"met": met})


@pytest.mark.parametrize("shown", [True, False])
def test_a_functions_result_is_logged_unless_that_is_turned_off(standard, caplog, shown):
    options = {"python_callable": lambda: "rows-7", "show_return_value_in_logs": shown}
    run(standard.PythonOperator(task_id="t", **options))
    assert ("rows-7" in caplog.text) is shown


def test_a_commands_lines_are_logged_as_they_are(standard, caplog):
    run(standard.BashOperator(task_id="b", bash_command="echo 50%; echo done"))
    assert "50%" in caplog.messages


def test_a_short_circuit_may_leave_later_tasks_to_their_rules(standard):
    options = {"python_callable": lambda: False, "ignore_downstream_trigger_rules": False}
    stop = standard.ShortCircuitOperator(task_id="t", **options)
    assert run(stop, dag_run=None) is False
    stop >> Echo(task_id="a") >> Echo(task_id="b")
    with pytest.raises(errors.DownstreamTasksSkipped) as asked:
        run(stop, dag_run=None)
    assert asked.value.tasks == ["a"]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_decorated_task_has_the_providers_name_and_template_fields(name):
    def described(package):
        module = importlib.import_module(f"{package}.standard.decorators.{BUILT_IN[name]}")
        decorate, dag = getattr(module, f"{name}_task"), DAG("d")
        function = decorate(dag=dag, task_group=TaskGroup("g", dag=dag))(lambda: 0)
        first, second = (function.override(task_id="t")().operator for _ in range(2))
        copied = "python_callable" in first.shallow_copy_attrs
        return second.task_id, first.operator_name, set(first.template_fields), copied

    assert described("airflow._leoflow.stand_ins") == described("airflow.providers")


@pytest.mark.parametrize("ends", [True, False])
def test_the_stand_ins_trigger_waits_for_its_moment(ends):
    trigger = TimeDeltaTrigger(timedelta(hours=1), end_from_trigger=ends)
    with mock.patch("asyncio.sleep") as sleep:
        event = asyncio.run(first_of(trigger.run()))
    assert sleep.call_args.args[0] == pytest.approx(3600, abs=600)
    assert event.payload == ("success" if ends else trigger.moment)


async def first_of(events):
    return await anext(events)


def test_the_http_stand_in_takes_defaults_can_be_mapped_and_cannot_send():
    with DAG("e", default_args={"method": "GET"}):
        operator = HttpOperator(task_id="t", warn_on_non_idempotent=False)
        HttpOperator.partial(task_id="m", retries=1).expand(endpoint=["a"])
    assert (operator.method, operator.warn_on_non_idempotent) == ("GET", False)
    assert HttpOperator(task_id="t").warn_on_non_idempotent is True
    with pytest.raises(ModuleNotFoundError, match=r"- apache-airflow-providers-http$"):
        run(operator)


def test_bash_is_found_on_the_tasks_path_whatever_the_commands_is(standard):
    operator = standard.BashOperator(task_id="b", bash_command="echo $0", env={"PATH": "/absent"})
    assert run(operator) == shutil.which("bash")
