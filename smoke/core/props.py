"""What the generated calls can use beside their own module's names."""

import copy
import datetime as dt
import functools
import json
import os
import pickle
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace as Box
from zoneinfo import ZoneInfo

from airflow import sdk
from airflow.sdk import exceptions as errors
from airflow.sdk.definitions._internal import contextmanager, setup_teardown

__all__ = ["Box", "ZoneInfo", "copy", "errors", "functools", "json", "pickle", "timedelta"]

_KEPT = []
UTC = dt.timezone.utc
NOON = dt.datetime(2024, 3, 5, 12, 30, 15, tzinfo=UTC)


class Op(sdk.BaseOperator):
    template_fields = ("x",)

    def __init__(self, x=None, **kwargs):
        super().__init__(**kwargs)
        self.x = x

    def execute(self, context):
        return self.x

    def again(self, context, **kwargs):
        return kwargs


class Sensor(sdk.BaseSensorOperator):
    """Gives its answers in turn, and raises those that are errors."""

    def __init__(self, answers=(), **kwargs):
        super().__init__(**{"task_id": "s", "poke_interval": 0, **kwargs})
        self.answers = list(answers)

    def poke(self, context):
        answer = self.answers.pop(0)
        if isinstance(answer, BaseException):
            raise answer
        return answer


class Job(sdk.ResumableJobMixin, sdk.BaseOperator):
    def submit_job(self, context):
        return "new"

    def get_job_status(self, external_id, context):
        return external_id

    def is_job_active(self, status):
        return status == "active"

    def is_job_succeeded(self, status):
        return status == "done"

    def poll_until_complete(self, external_id, context):
        return f"polled {external_id}"

    def get_job_result(self, external_id, context):
        return f"result of {external_id}"


class Note(sdk.BaseNotifier):
    template_fields = ("text",)

    def __init__(self, text, **kwargs):
        super().__init__(**kwargs)
        self.text = text

    def notify(self, context):
        self.sent = self.text, sorted(context)


class Store(dict):
    set = dict.__setitem__


def plain(a=1, b=2):
    return a, b


async def waiting():
    return 1


def env(**variables):
    """Set variables for the length of one call."""
    os.environ.update(variables)


def file(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def kept(value):
    """Airflow's groups hold their parents weakly."""
    _KEPT.append(value)
    return value


def caught(function, *args, **kwargs):
    try:
        return function(*args, **kwargs)
    except BaseException as error:
        return error


def within(manager, function):
    with manager:
        return function()


def rendered(value, context=None, **options):
    task = Op(task_id="t", x=value, dag=sdk.DAG("d", **options))
    task.render_template_fields({"n": 3, "noon": NOON, **(context or {})})
    return task.x


def diamond():
    """s >> a >> [g.b, g.h.c] >> e >> t, where s is a setup and t its teardown."""
    with sdk.DAG("d") as dag:
        s, a = Op(task_id="s"), Op(task_id="a", owner="ada")
        with sdk.TaskGroup("g"):
            b = Op(task_id="b")
            with sdk.TaskGroup("h"):
                c = Op(task_id="c")
        s >> a >> [b, c] >> Op(task_id="e") >> Op(task_id="t").as_teardown(setups=s)
    return kept(dag)


def edges(build, **options):
    """The graph after `build` has been given the tasks a, b, c and e."""
    with sdk.DAG("d", **options) as dag:
        build(*(Op(task_id=name) for name in "abce"))
    return _shape(dag)


def chained(group, *roles):
    """Tasks in a row inside the group. The role "s" makes a setup, and "t" a teardown."""
    tasks = [Op(task_id=f"n{n}", dag=group.dag, task_group=group) for n in range(len(roles))]
    for task, role in zip(tasks, roles, strict=True):
        {"s": task.as_setup, "t": task.as_teardown, "": tuple}[role]()
    sdk.chain(*tasks)
    return tasks


def ids(nodes):
    return sorted(node.node_id for node in nodes)


def instance(task=None, **values):
    """A task instance, whose XComs are `values` by task id."""
    pushed = {}
    return Box(
        task=task,
        task_id=getattr(task, "task_id", "t"),
        dag_id="d",
        map_index=-1,
        pushed=pushed,
        xcom_push=lambda key, value: pushed.update({key: value}),
        xcom_pull=lambda task_ids, default=None, **_: values.get(task_ids, default),
        get_first_reschedule_date=lambda context: values.get("first"),
    )


def graph(program):
    scope = {"Op": Op, **{name: getattr(sdk, name) for name in ("DAG", "Label", "TaskGroup")}}
    scope |= {"task": sdk.task, "task_group": sdk.task_group}
    try:
        exec(program, scope)
        scope["d"].check_cycle()
    except Exception:
        _close_blocks()
        return "refused"
    return _shape(scope["d"])


def _shape(dag):
    return " ".join(
        f"{name}>{','.join(sorted(task.downstream_task_ids))}"
        for name, task in sorted(dag.task_dict.items())
    )


def _close_blocks():
    """An error as a block closes leaves it open, in Airflow and in the shim."""
    contextmanager.TaskGroupContext._context.clear()
    blocks = setup_teardown.SetupTeardownContext
    for name in dir(blocks):
        if not name.startswith("__") and isinstance(held := getattr(blocks, name), list | dict):
            setattr(blocks, name, type(held)())
    if hasattr(blocks, "active"):
        blocks.active = False
