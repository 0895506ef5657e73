"""What Leoflow's runner asks of Airflow, and the calls that need more than a task has."""

import _thread
import asyncio
import functools
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import ModuleType, SimpleNamespace

import pytest
from airflow import exceptions as errors
from airflow import models, sdk
from airflow._leoflow import refusal
from airflow._leoflow.dbt import dbt_group
from airflow.models import DagRun
from airflow.models.taskinstancekey import TaskInstanceKey
from airflow.providers.common.compat.sdk import XCom
from airflow.providers.http.operators.http import HttpOperator
from airflow.sdk import DAG, BaseOperator, BaseXCom, Variable, task
from airflow.sdk.definitions._internal.contextmanager import DagContext
from airflow.sdk.execution_time.context import set_current_context
from airflow.utils.session import create_session, provide_session
from runner import Echo, TaskInstance, run


def test_deferring_raises_the_request_for_the_runner(deliver):
    deliver("http://example.test")
    with pytest.raises(errors.TaskDeferred, match="deferrable=False") as asked:
        run(HttpOperator(task_id="t", http_conn_id="c", method="GET", deferrable=True))
    assert (type(asked.value.trigger).__name__, asked.value.method_name) == (
        "HttpTrigger",
        "execute_complete",
    )


def test_a_deferred_task_can_be_resumed():
    class Later(BaseOperator):
        def done(self, context, event):
            return context, event

    assert Later(task_id="t").resume_execution("done", {"event": 1}, "c") == ("c", 1)
    with pytest.raises(errors.TaskDeferralError, match="Trigger failure"):
        Later(task_id="t").resume_execution("__fail__", {"error": "Trigger failure"}, {})


def test_a_link_reads_what_the_runner_hands_it(monkeypatch):
    class Link(sdk.BaseOperatorLink):
        name = "Job"

        def get_link(self, operator, *, ti_key):
            return XCom.get_value(ti_key=ti_key, key=self.xcom_key)

    assert callable(BaseXCom.get_value)
    stored = staticmethod(lambda *, ti_key, key: f"{ti_key.primary}/{key}")
    monkeypatch.setattr(BaseXCom, "get_value", stored)
    key = TaskInstanceKey(dag_id="d", task_id="t", run_id="r", try_number=1, map_index=-1)
    assert Link().get_link(None, ti_key=key) == "('d', 't', 'r', -1)/_link_Link"


def test_dags_that_no_name_holds_are_registered_with_their_callbacks(monkeypatch):
    monkeypatch.setitem(sys.modules, "sales", module := ModuleType("sales"))
    monkeypatch.setattr(DagContext, "current_autoregister_module_name", "sales")
    monkeypatch.setattr(DagContext, "autoregistered_dags", set())
    with DAG("d", default_args={"on_failure_callback": print}):
        task(task_id="t")(lambda: 1)()
    with DAG("hidden", auto_register=False):
        pass
    ((dag, owner),) = DagContext.autoregistered_dags
    assert (dag.dag_id, owner, dag["t"].on_failure_callback) == ("d", module, [print])
    assert (dag["t"].has_on_failure_callback, dag["t"].has_on_retry_callback) == (True, False)


def test_an_operator_inside_a_task_keeps_the_tasks_context():
    class Inner(BaseOperator):
        def execute(self, context):
            return sdk.get_current_context()["ds"]

    with set_current_context({"ds": "outer"}):
        assert Inner(task_id="t").execute({"ds": "inner"}) == "outer"


def test_a_notifier_renders_with_a_dag_that_has_only_an_id():
    class Notifier(sdk.BaseNotifier):
        template_fields = ("text",)
        text = "{{ team }}: {{ dag.dag_id }}"

        def prepare_template(self):
            self.text = f"[alert] {self.text}"

        def _update_context(self, context):
            context["team"] = "data"
            return super()._update_context(context)

        def notify(self, context):
            context["sent"] = self.text

    Notifier()(context := {"dag": SimpleNamespace(dag_id="d")})
    assert context["sent"] == "[alert] data: d"


class Job(sdk.ResumableJobMixin, BaseOperator):
    def submit_job(self, context):
        return "new"

    def get_job_status(self, external_id, context):
        return external_id

    def is_job_active(self, status):
        return status == "running"

    def is_job_succeeded(self, status):
        return status == "done"

    def poll_until_complete(self, external_id, context):
        return f"awaited {external_id}"

    def get_job_result(self, external_id, context):
        return f"result of {external_id}"


@pytest.mark.parametrize(
    ("stored", "durable", "result", "kept"),
    [
        (None, True, "result of new", "new"),
        ("failed", True, "result of new", "new"),
        ("running", True, "awaited running", "running"),
        ("done", True, "result of done", "done"),
        ("done", False, "result of new", "done"),
    ],
)
def test_a_resumable_job_is_rejoined(stored, durable, result, kept):
    state = {"remote_job_id": stored}
    store = SimpleNamespace(get=state.get, set=state.__setitem__)
    job = Job(task_id="t", durable=durable)
    assert job.execute_resumable({"task_state_store": store}) == result
    assert state == {"remote_job_id": kept}
    assert job.execute_resumable({}) == "result of new"


def test_default_args_say_whether_a_job_is_durable():
    class Own(sdk.ResumableJobMixin, BaseOperator):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)

    Own.__abstractmethods__ = frozenset()
    assert Own(task_id="t", default_args={"durable": False}).durable is False


class Choose(sdk.BaseBranchOperator):
    def choose_branch(self, context):
        return context["choice"]


def test_a_branch_works_out_what_a_scheduler_would_skip():
    with DAG("d"):
        with sdk.TaskGroup("g") as group:
            Echo(task_id="a")
        end = Echo(task_id="end")
        branch = Choose(task_id="t")
        branch >> [group, Echo(task_id="b"), end]
        group >> end
    with pytest.raises(errors.DownstreamTasksSkipped, match="needs Airflow's scheduler") as asked:
        run(branch, choice="g", ti=(instance := TaskInstance(branch)))
    assert asked.value.tasks == [("b", -1)]
    assert instance.pushed == {"skipmixin_key": {"followed": ["end", "g.a"]}}
    assert run(branch, choice=["g", "b"]) == ["g", "b"]
    with pytest.raises(errors.AirflowException, match=r"lacks.*nowhere"):
        run(branch, choice="nowhere")


@provide_session
def query(session=None):
    return session


@pytest.mark.parametrize(
    ("need", "use"),
    [
        ("metadata database", lambda: Variable.set("k", "v")),
        ("metadata database", lambda: DagRun.find(dag_id="d")),
        ("metadata database", lambda: create_session()),
        ("metadata database", lambda: query()),
        ("metadata database", lambda: XCom.get_one(key="k")),
        ("scheduler", lambda: DAG("d").test()),
        ("scheduler", lambda: Choose(task_id="t").execute({"choice": "a", "ti": TaskInstance()})),
    ],
)
def test_a_call_says_what_it_needs_at_its_line(need, use):
    with pytest.raises(
        errors.AirflowException, match=f"by Leoflow. It needs Airflow's {need}"
    ) as e:
        use()
    assert str(e.value).startswith(f"{__file__}:{use.__code__.co_firstlineno}: ")


def test_a_function_that_is_given_a_session_needs_no_database():
    assert query(session="mine") == "mine"


@pytest.mark.parametrize(
    ("use", "feature"),
    [
        (lambda: DagRun(), "DagRun"),
        (lambda: Variable.delete("k"), "Deleting a variable"),
        (lambda: asyncio.run(Variable.aset("k")), "Setting a variable"),
        (lambda: asyncio.run(Variable.adelete("k")), "Deleting a variable"),
        (lambda: models.Variable.setdefault("k", 1), "Setting a variable"),
        (lambda: dbt_group("a").execute({}), "Running a dbt group as one task"),
        (lambda: rendered("{{ ti.xcom_pull('a') }}"), "XCom through `ti`, under a .*"),
    ],
)
def test_a_refusal_names_the_feature(use, feature):
    with pytest.raises(NotImplementedError, match=f": {feature} is not supported by Leoflow"):
        use()


def test_a_refusal_without_advice_ends_with_its_sentence():
    class Own(refusal.Refused): ...

    for use in (Own, refusal.refused_function("Own"), lambda: throw(refusal.refusal("Own"))):
        with pytest.raises(NotImplementedError, match=r"Own is not supported by Leoflow\.$"):
            use()


def throw(error):
    raise error


@pytest.mark.parametrize(
    ("callers", "blamed"),
    [
        (["/dags/a.py", "/x/site-packages/b.py", "<frozen os>", os.__file__], "/dags/a.py"),
        (["/dags/a.py", "/dags/b.py"], "/dags/b.py"),
        (["/x/site-packages/a.py", "/x/site-packages/b.py"], "/x/site-packages/b.py"),
        (["/x/site-packages/given.py", os.__file__], "/x/site-packages/given.py"),
        (["/dags/a.py", f"{os.path.dirname(os.__file__)}-dags/b.py"], "-dags/b.py"),
    ],
)
def test_the_innermost_line_of_the_authors_is_blamed_or_else_a_librarys(
    monkeypatch, callers, blamed
):
    monkeypatch.setattr(refusal, "dag_files", {"/x/site-packages/given.py"})
    call = refusal.dag_line
    for file in reversed(callers):
        call = eval(compile("lambda: inner()", file, "eval"), {"inner": call})
    # In a thread of its own, this file is not among the callers.
    with ThreadPoolExecutor() as thread:
        assert thread.submit(call).result().file.endswith(blamed)


@pytest.mark.parametrize(("file", "standard"), [("json.py", True), ("site-packages/a.py", False)])
def test_packages_under_pythons_own_folder_are_not_its_library(file, standard):
    path = os.path.join(os.path.dirname(os.__file__), file)
    frame = eval(compile("__import__('sys')._getframe()", path, "eval"), {})
    assert refusal.is_standard(frame) is standard


def test_with_no_code_but_airflows_running_the_place_is_unknown():
    found, done = [], _thread.allocate_lock()
    done.acquire()
    scope = {"__name__": "airflow.own", "found": found, "done": done, "line": refusal.dag_line}
    _thread.start_new_thread(eval("lambda: (found.append(line()), done.release())", scope), ())
    with done:
        assert found == [("<unknown>", 0)]


def rendered(text, context=None, **options):
    operator = Echo(task_id="t", value=text, **options)
    operator.render_template_fields(context)
    return operator.value


def test_a_template_sees_what_the_runner_left_out():
    assert rendered("{{ ti.map_index }} {{ task_instance.task_id }} {{ dag }}") == "-1 t "
    both = "{{ ti }} {{ task_instance }}"
    assert [rendered(both, {key: 1}) for key in ("ti", "task_instance")] == ["1 1", "1 1"]
    dag, run = DAG("d", params={"a": 1, "b": 1}), SimpleNamespace(conf={"c": 3})
    assert rendered("{{ params }}", {"dag_run": run}, dag=dag, params={"b": 2}) == str(
        {"a": 1, "b": 2, "c": 3}
    )


def test_a_function_that_tasks_share_has_only_the_context_that_they_agree_on():
    @task
    @functools.cache
    def shared():
        return sdk.get_current_context()

    with DAG("d", params={"n": [3]}) as dag:
        shared(), shared()
    context = shared.function()
    assert (context["dag"], context["params"], "ti" in context) == (dag, {"n": [3]}, False)


def test_the_context_that_execute_is_given_is_the_current_one():
    class Current(BaseOperator):
        def execute(self, context, *more):
            return sdk.get_current_context()

    operator, given = Current(task_id="t"), {"ds": 1}
    assert operator.execute(context=given) is operator.execute(given, 2) is given
    assert operator.execute(None) == {}
    with set_current_context({}), set_current_context({}), set_current_context(given):
        assert sdk.get_current_context() is given
    assert type("Child", (Current,), {}).execute is Current.execute


def test_a_coroutine_is_stopped_at_its_tasks_timeout():
    class Endless(sdk.BaseAsyncOperator):
        async def aexecute(self, context):
            await asyncio.sleep(5)

    with pytest.raises(asyncio.TimeoutError):
        Endless(task_id="t", execution_timeout=timedelta(microseconds=1)).execute({})


def test_a_notifier_can_be_awaited():
    class Note(sdk.BaseNotifier):
        template_fields, text = ("text",), "{{ n }}"

        async def async_notify(self, context):
            return self.text

    async def send():
        return await Note({"n": 1})

    assert asyncio.run(send()) == "1"


def test_a_dry_run_logs_the_template_fields(caplog):
    Echo(task_id="t", value="{{ ds }}").dry_run()
    assert caplog.messages == ["The template field value is '{{ ds }}'"]
