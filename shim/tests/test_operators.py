"""Rendering and running operators."""

from datetime import datetime, timezone
from pathlib import Path
from types import SimpleNamespace

import jinja2
import pytest
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.sdk import DAG, get_current_context, literal, task
from runner import Echo

CONTEXT = {"logical_date": datetime(2026, 3, 1, 4, tzinfo=timezone.utc)}


def run(operator, context=CONTEXT):
    operator.render_template_fields(context)
    return operator.execute(context)


def rendered(value, **dag_options):
    return run(Echo(task_id="t", value=value, dag=DAG("d", params={"n": 3}, **dag_options)))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (
            "{{ ds }} {{ ts_nodash }} {{ logical_date | ds_nodash }}",
            "2026-03-01 20260301T040000 20260301",
        ),
        ("{{ params.n }} {{ dag.dag_id }} {{ task.task_id }}", "3 d t"),
        ("{{ var.value.k }} {{ var.json.k[0] }} {{ var.value.get('no', 'x') }}", "[1] 1 x"),
        ("{{ conn.c.host }} {{ conn.get('no', 'x') }}", "db x"),
        (
            "{{ macros.ds_add(ds, -1) }} {{ macros.ds_format(ds, '%Y-%m-%d', '%d') }}",
            "2026-02-28 01",
        ),
        ("{{ macros.dateutil.parser.parse(ds).year }} {{ macros.timedelta(0) }}", "2026 0:00:00"),
        ({"{{ ds }}": [("{{ ds }}", 1)]}, {"{{ ds }}": [("2026-03-01", 1)]}),
        (literal("{{ ds }}"), "{{ ds }}"),
        (lambda context, jinja_env: context["ds"], "2026-03-01"),
    ],
)
def test_template_fields_are_rendered(monkeypatch, value, expected):
    monkeypatch.setenv("AIRFLOW_VAR_K", "[1]")
    monkeypatch.setenv("AIRFLOW_CONN_C", "x://db")
    assert rendered(value) == expected


def test_a_dag_sets_how_its_templates_render():
    assert rendered("{{ [params.n] }}", render_template_as_native_obj=True) == [3]
    options = {"user_defined_macros": {"two": 2}, "user_defined_filters": {"neg": int.__neg__}}
    assert rendered("{{ two | neg }}", **options) == "-2"


@pytest.mark.parametrize("native", [False, True])
def test_templates_are_sandboxed(native):
    with pytest.raises(jinja2.exceptions.SecurityError):
        rendered("{{ ds.__class__.__mro__ }}", render_template_as_native_obj=native)


def test_an_unknown_name_is_an_error():
    with pytest.raises(jinja2.UndefinedError, match="dss"):
        rendered("{{ dss }}")


def test_a_variables_value_is_not_rendered_again(monkeypatch):
    monkeypatch.setenv("AIRFLOW_VAR_K", "{{ 1 + 1 }}")
    assert rendered("{{ var.value.k }}") == "{{ 1 + 1 }}"


@pytest.mark.parametrize("text", ["select '{{ ds }}'\n", "\ufeffselect\r\n'{{ ds }}'\r\n"])
def test_a_sql_file_is_rendered_and_run(deliver, tmp_path, text):
    deliver("sqlite://:memory:")
    Path("query.sql").write_bytes(text.encode())
    with DAG("d", template_searchpath=str(tmp_path)):
        operator = SQLExecuteQueryOperator(task_id="q", conn_id="c", sql="query.sql")
    assert run(operator) == [("2026-03-01",)]


def test_an_upstream_result_is_pulled_from_the_runners_ti():
    with DAG("d"):
        operator = Echo(task_id="b", value=Echo(task_id="a", value=1).output["part"])
    ti = SimpleNamespace(xcom_pull=lambda task_ids, key, default: f"{task_ids}.{key}")
    assert run(operator, {"ti": ti}) == "a.part"


def test_there_is_no_context_outside_a_task():
    with pytest.raises(RuntimeError, match="no context was found"):
        get_current_context()


def test_a_function_that_the_runner_calls_directly_has_a_context():
    @task
    def direct():
        return get_current_context()

    with DAG("d", params={"n": 3}):
        direct()
    context = direct.function()
    assert (context["params"], context["ti"].task_id) == ({"n": 3}, "direct")
    with pytest.raises(KeyError, match="supplies no 'ds'"):
        context["ds"]


def test_a_tasks_source_is_given_to_another_interpreter_without_its_decorator():
    @task(
        task_id="greet",
    )
    def greet():
        return """hello
world"""

    scope = {}
    exec(greet().operator.get_python_source(), scope)
    assert scope["greet"]() == "hello\nworld"
