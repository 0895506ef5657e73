"""Runs a task with the calls of Leoflow 0.5's runner, so that a cell shows what a task does.

One thing differs: Leoflow hides the error of a link or a callback, and here it fails the test.
This module runs inside a cell, so it may import only the standard library and airflow.
The bench times it too, so it imports about as little as Leoflow's runner does.
"""

import importlib
import inspect
import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timezone
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

LOGICAL_DATE = datetime(2024, 2, 29, 12, tzinfo=timezone.utc)
DAG_ID = RUN_ID = "cases"
File = str | os.PathLike[str]


class Outcome(NamedTuple):
    result: Any
    links: dict[str, str]
    reschedules: int = 0

    @property
    def xcom(self) -> Any:
        """What a later task gets: the result as JSON or, if it has no such form, its repr."""
        try:
            return json.loads(json.dumps(self.result))
        except (TypeError, ValueError):
            return repr(self.result)


class TaskInstance:
    """The context's `ti`. It gives upstream tasks' results, and no other XCom."""

    dag_id, run_id, map_index, try_number, max_tries = DAG_ID, RUN_ID, -1, 1, 1

    def __init__(
        self, task: Any, upstream: Mapping[str, Any], first_reschedule: datetime | None = None
    ) -> None:
        self.task, self.task_id = task, task.task_id
        self.stats_tags = {"dag_id": DAG_ID, "task_id": task.task_id}
        self.pushed: dict[str, Any] = {}
        self._upstream = upstream
        self._first_reschedule = first_reschedule

    def xcom_push(self, key: str, value: Any) -> None:
        self.pushed[key] = value

    def xcom_pull(
        self, task_ids: Any = None, key: str | None = "return_value", default: Any = None, **_: Any
    ) -> Any:
        if isinstance(task_ids, list | tuple):
            return [self.xcom_pull(each, key, default) for each in task_ids]
        if task_ids in (None, self.task_id):
            return default
        if task_ids not in self._upstream or key not in (None, "return_value"):
            raise LookupError(f"A task gets only its upstream tasks' results: {task_ids}, {key}")
        return self._upstream[task_ids]

    def get_first_reschedule_date(self, context: object = None) -> datetime | None:
        return self._first_reschedule


def run_operator(
    operator_class: Any,
    task_id: str = "task",
    upstream: Mapping[str, Any] | None = None,
    /,
    **arguments: Any,
) -> Outcome:
    """Make an operator outside any DAG, and execute it. A rescheduled sensor is made anew."""
    from airflow.sdk.execution_time.context import set_current_context

    reschedules: list[datetime] = []
    while True:
        operator = operator_class(task_id=task_id, **arguments)
        instance = TaskInstance(operator, upstream or {}, min(reschedules, default=None))
        context = _context(instance) | {"params": dict(operator.params)}
        operator.render_template_fields(context)
        try:
            with set_current_context(context):
                result = operator.execute(context)
        except Exception as error:
            if "AirflowRescheduleException" not in error_names(error):
                raise
            reschedules.append(datetime.now(timezone.utc))
            time.sleep(max(0, (vars(error)["reschedule_date"] - reschedules[-1]).total_seconds()))
        else:
            return Outcome(result, _links(operator, instance.pushed), len(reschedules))


def run_function(dag_file: File, name: str) -> Outcome:
    """Import a DAG file, and call the function of one @task. If it fails, call its callbacks."""
    from airflow.sdk.execution_time.context import set_current_context

    with _imported(dag_file) as module:
        task = getattr(module, name)
        context = _context(TaskInstance(SimpleNamespace(task_id=name, dag_id=DAG_ID), {}))
        parameters = inspect.signature(task.function).parameters
        takes_all = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        arguments = {key: value for key, value in context.items() if takes_all or key in parameters}
        try:
            with set_current_context(context):
                return Outcome(task.function(**arguments), {})
        except Exception as error:
            own = task.kwargs.get("on_failure_callback")
            callbacks = own or _declared_tasks(module)[name].on_failure_callback or []
            for callback in callbacks if isinstance(callbacks, list) else [callbacks]:
                callback(context | {"exception": error})
            raise


def task_ids(dag_file: File) -> list[str]:
    with _imported(dag_file) as module:
        return list(_declared_tasks(module))


def error_names(error: BaseException) -> list[str]:
    return [base.__name__ for base in type(error).__mro__]


@contextmanager
def _imported(dag_file: File) -> Iterator[ModuleType]:
    folder, name = os.path.split(os.fspath(dag_file).removesuffix(".py"))
    sys.path.insert(0, folder)
    try:
        yield importlib.import_module(name)
    finally:
        sys.path.remove(folder)
        sys.modules.pop(name, None)


def _declared_tasks(module: ModuleType) -> dict[str, Any]:
    """The runner runs the file a second time, with Airflow recording each DAG that it closes."""
    from airflow.sdk.definitions._internal.contextmanager import DagContext

    DagContext.current_autoregister_module_name = module.__name__
    try:
        importlib.reload(module)
    finally:
        DagContext.current_autoregister_module_name = None
    dags = [dag for dag, owner in DagContext.autoregistered_dags if owner is module]
    return {task_id: task for dag in dags for task_id, task in dag.task_dict.items()}


def _context(instance: TaskInstance) -> dict[str, Any]:
    """A plain dict. Its `dag` and `dag_run` are records, not Airflow's objects."""
    from airflow.sdk.execution_time.context import ConnectionAccessor, VariableAccessor

    dates = dict.fromkeys(
        ("logical_date", "data_interval_start", "data_interval_end"), LOGICAL_DATE
    )
    run = SimpleNamespace(dag_id=DAG_ID, run_id=RUN_ID, run_type="manual", conf={}, **dates)
    run.start_date = run.run_after = LOGICAL_DATE
    return dates | {
        "ds": f"{LOGICAL_DATE:%Y-%m-%d}",
        "ds_nodash": f"{LOGICAL_DATE:%Y%m%d}",
        "ts": LOGICAL_DATE.isoformat(),
        "ts_nodash": f"{LOGICAL_DATE:%Y%m%dT%H%M%S}",
        "ts_nodash_with_tz": f"{LOGICAL_DATE:%Y%m%dT%H%M%S%z}",
        "run_id": RUN_ID,
        "try_number": instance.try_number,
        "task_instance_key_str": f"{DAG_ID}__{instance.task_id}__{LOGICAL_DATE:%Y%m%d}",
        "ti": instance,
        "task_instance": instance,
        "task": instance.task,
        "dag": SimpleNamespace(dag_id=DAG_ID),
        "dag_run": run,
        "params": {},
        "templates_dict": None,
        "macros": _Macros(),
        "var": {"value": VariableAccessor(False), "json": VariableAccessor(True)},
        "conn": ConnectionAccessor(),
    }


class _Macros:
    """Airflow's macros, which are imported only if a template uses one."""

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module("airflow.sdk.execution_time.macros"), name)


def _links(operator: Any, pushed: dict[str, Any]) -> dict[str, str]:
    """Ask each extra link for its URL, with XComs read from what the operator pushed."""
    from airflow.models.taskinstancekey import TaskInstanceKey

    if not operator.operator_extra_links:
        return {}
    from airflow.sdk.bases.xcom import BaseXCom

    key = TaskInstanceKey(DAG_ID, operator.task_id, RUN_ID, try_number=1, map_index=-1)
    original: Callable[..., Any] = vars(BaseXCom)["get_value"]
    BaseXCom.get_value = staticmethod(lambda *, ti_key, key: pushed.get(key))
    try:
        urls = {
            link.name: link.get_link(operator, ti_key=key) for link in operator.operator_extra_links
        }
    finally:
        BaseXCom.get_value = original
    return {name: url for name, url in urls.items() if url}
