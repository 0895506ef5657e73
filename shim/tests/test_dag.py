"""Building DAGs: edges, defaults, params and @task."""

import copy
from datetime import datetime, timedelta
from unittest import mock

import pytest
from airflow.exceptions import AirflowDagCycleException, DuplicateTaskIdFound, ParamValidationError
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Label, Param, TriggerRule, chain, chain_linear, dag, task, teardown


def edges(built):
    return " ".join(
        sorted(t.task_id + after for t in built.tasks for after in t.downstream_task_ids)
    )


@pytest.mark.parametrize(
    ("join", "expected"),
    [
        (lambda a, b, c, d: a >> [b, c] >> d, "ab ac bd cd"),
        (lambda a, b, c, d: a << [b, c] << d, "ba ca db dc"),
        (lambda a, b, c, d: a.output >> b >> c.output, "ab bc"),
        (lambda a, b, c, d: [a, b] >> Label("why") >> c, "ac bc"),
        (lambda a, b, c, d: a << Label("why") << b, "ba"),
        (lambda a, b, c, d: chain([a, b], [c, d]), "ac bd"),
        (lambda a, b, c, d: chain(a, [Label("1"), Label("2")], [b, c], d), "ab ac bd cd"),
        (lambda a, b, c, d: chain_linear([a, b], [c, d]), "ac ad bc bd"),
        (lambda a, b, c, d: b >> c.as_teardown(setups=a), "ac bc"),
    ],
)
def test_tasks_are_joined(join, expected):
    with DAG("d") as built:
        join(*(EmptyOperator(task_id=name) for name in "abcd"))
    assert edges(built) == expected


def test_a_cycle_is_named():
    with DAG("d") as built:
        first = EmptyOperator(task_id="a")
        first >> EmptyOperator(task_id="b") >> first
    with pytest.raises(AirflowDagCycleException, match="a >> b >> a"):
        built.check_cycle()


def test_a_task_id_is_unique_in_its_dag():
    built = DAG("d")
    EmptyOperator(task_id="a", dag=built)
    with pytest.raises(DuplicateTaskIdFound):
        EmptyOperator(task_id="a", dag=built)


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda: EmptyOperator(task_id="a b"), ValueError, "'a b'"),
        (lambda: EmptyOperator(task_id="a", retrys=1), TypeError, "retrys"),
        (lambda: EmptyOperator(task_id="a", trigger_rule="any"), ValueError, "all_done"),
        (lambda: EmptyOperator(task_id="a", execution_timeout=5), ValueError, "timedelta"),
        (lambda: chain([], set()), TypeError, "list to set"),
        (lambda: EmptyOperator("a"), TypeError, "keyword"),
        (lambda: BashOperator(task_id="a"), TypeError, "bash_command"),
        (lambda: DAG("d", schedule_interval="@daily"), TypeError, "schedule_interval"),
        (lambda: DAG("d", schedule="@daily", catchup=True), ValueError, "start_date"),
        (lambda: DAG("d", schedule="@daily", params={"n": Param()}), ValueError, "param n"),
        (lambda: task(lambda rows: rows)(), TypeError, "rows"),
    ],
)
def test_a_mistake_is_named(make, error, cause):
    with pytest.raises(error, match=cause):
        make()


def test_default_args_fill_what_an_operator_takes():
    defaults = {"retries": 2, "retry_delay": 5, "bash_command": "true", "unrelated": 1}
    with DAG("d", default_args=defaults, start_date=datetime(2026, 1, 1)):
        plain = BashOperator(task_id="a", trigger_rule="all_done")
        own = BashOperator(task_id="b", retries=0, default_args={"bash_command": "false"})
    assert (plain.retries, plain.retry_delay, plain.bash_command) == (2, timedelta(0, 5), "true")
    assert (own.retries, own.bash_command) == (0, "false")
    assert plain.trigger_rule is TriggerRule.ALL_DONE
    assert plain.start_date.isoformat() == "2026-01-01T00:00:00+00:00"


def test_a_tasks_params_override_its_dags():
    with DAG("d", params={"a": 1, "b": Param(2, type="integer", minimum=1)}) as built:
        params = EmptyOperator(task_id="t", params={"a": 5}).params
    assert (params, built.params) == ({"a": 5, "b": 2}, {"a": 1, "b": 2})
    with pytest.raises(ParamValidationError, match=r"param b.*minimum"):
        params["b"] = 0


def test_a_decorated_function_is_kept_for_the_runner():
    @task(on_failure_callback=print)
    def double(n) -> dict[str, int]:
        return {"n": 2 * n}

    assert double.function(2) == {"n": 4}
    assert double.kwargs == {"on_failure_callback": print, "task_id": "double"}
    assert double.multiple_outputs


def test_results_passed_as_arguments_make_edges():
    @task
    def f(rows=None): ...

    with DAG("d") as built:
        first = f()
        f.override(task_id="g")(rows=[{"key": f(first["part"])}])
        BashOperator(task_id="h", bash_command="true").env = {"A": first}
        teardown(f)()
    assert edges(built) == "f__1g ff__1 fh"
    assert built.task_dict["f__2"].trigger_rule == "all_done_setup_success"


def test_a_dag_functions_arguments_are_its_params():
    @dag(tags=["x"])
    def report(days=3):
        """Reports."""
        task(task_id="t")(lambda n: n)(days)

    assert (report.__name__, report.__doc__) == ("report", "Reports.")
    built = report(days=5)
    operator = built.get_task("t")
    operator.render_template_fields({})
    assert (built.dag_id, built.doc_md, built.params) == ("report", "Reports.", {"days": 5})
    assert operator.execute({}) == 5


@pytest.mark.parametrize(
    ("given", "message"), [({}, "arguments 'a', 'b'"), ({"b": 1}, "argument 'a'")]
)
def test_missing_arguments_are_listed(given, message):
    class Own(EmptyOperator):
        def __init__(self, a, c=1, d=2, *, b, e=3, **kwargs): ...

    with pytest.raises(TypeError, match=f"^missing keyword {message}$"):
        Own(task_id="t", **given)


@pytest.mark.parametrize("name", ["params", "default_args"])
def test_an_option_that_is_no_mapping_is_named(name):
    with pytest.raises(TypeError, match=f"^{name} must be a mapping, not list$"):
        EmptyOperator(task_id="t", **{name: [1]})


def test_default_args_reach_a_constructor_under_another_decorator():
    class Own(EmptyOperator):
        @mock.patch("os.getpid", int)
        def __init__(self, first=0, **kwargs):
            super().__init__(**kwargs)
            self.first = first

    assert Own(task_id="t", default_args={"first": 1, "self": 2, "kwargs": 3}).first == 1


def test_a_copy_of_a_task_shares_its_decorator_and_an_override_changes_only_its_own():
    plain = task(task_id="t")(lambda: 0)
    assert (plain.override(multiple_outputs=True).multiple_outputs, plain.multiple_outputs) == (
        True,
        False,
    )
    assert copy.deepcopy(plain) is plain


def test_an_operator_is_not_joined_to_a_value_that_its_constructor_replaces():
    class Own(BashOperator):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)
            self.bash_command = "true"

    with DAG("d") as built:
        Own(task_id="b", bash_command=EmptyOperator(task_id="a").output)
    assert edges(built) == ""
