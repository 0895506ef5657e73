"""The part of a task's context that can be known without Airflow's supervisor."""

import copy
import sys
from collections.abc import Mapping
from types import FrameType
from typing import Any, NoReturn

from airflow._leoflow.refusal import refusal
from airflow.sdk.definitions._internal.contextmanager import DagContext
from airflow.sdk.definitions.param import ParamsDict
from airflow.sdk.execution_time import macros
from airflow.sdk.execution_time.context import ConnectionAccessor, VariableAccessor


class _TaskInstance:
    map_index = -1

    def __init__(self, task: Any) -> None:
        self.task, self.task_id, self.dag_id = task, task.task_id, task.dag_id

    def xcom_pull(self, *args: Any, **kwargs: Any) -> NoReturn:
        advice = "Return the value from one @task, and pass it to the next as an argument."
        raise refusal("XCom through `ti`, under a runner that supplies no `ti`,", advice)

    xcom_push = xcom_pull


class _PartialContext(dict[str, Any]):
    def __missing__(self, key: str) -> NoReturn:
        raise KeyError(f"Leoflow's runner supplies no {key!r}. The context has {sorted(self)}")


def completed(context: Mapping[str, Any], task: Any) -> dict[str, Any]:
    """Return `context` with what it lacks and the task can tell. What it has always wins."""
    filled = {
        "conn": ConnectionAccessor(),
        "macros": macros,
        "var": {"value": VariableAccessor(False), "json": VariableAccessor(True)},
    }
    return {**filled, **(_of_task(task, context) if task else {}), **_dates(context), **context}


def of_running_function() -> dict[str, Any] | None:
    """Leoflow's runner calls a task's function directly, so the stack tells which task it is."""
    running = set()
    frame: FrameType | None = sys._getframe()
    while frame:
        running.add(id(frame.f_code))
        frame = frame.f_back
    tasks = [task for dag in DagContext.created for task in dag.tasks if id(_code(task)) in running]
    if not tasks:
        return None
    # Several tasks can share a function. Only what they agree on is known.
    first, *others = (completed({}, task) for task in tasks)
    agreed = {
        key: value for key, value in first.items() if all(c.get(key) == value for c in others)
    }
    return _PartialContext(agreed)


def _code(task: Any) -> Any:
    function: Any = getattr(task, "python_callable", None)
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    return getattr(function, "__code__", None)


def _of_task(task: Any, context: Mapping[str, Any]) -> dict[str, Any]:
    instance = context.get("ti") or context.get("task_instance") or _TaskInstance(task)
    values = {"task": task, "ti": instance, "task_instance": instance}
    if task.has_dag():
        values["dag"] = task.dag
    if "params" not in context:
        params = ParamsDict(copy.deepcopy(task.dag.params) if task.has_dag() else None)
        params.update(task.params)
        params.update(getattr(context.get("dag_run"), "conf", None) or {})
        values["params"] = params.validate()
    return values


def _dates(context: Mapping[str, Any]) -> dict[str, Any]:
    if not hasattr(date := context.get("logical_date"), "strftime"):
        return {}
    from airflow._leoflow.jinja import FILTERS

    return {name: show(date) for name, show in FILTERS.items()}
