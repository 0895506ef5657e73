"""Lets Leoflow's runner find a task's function by name in the DAG's module, wherever it is defined.

The runner knows only the function's name, and asks for it with getattr. A function inside
a `@dag` function is no attribute of the module, and another thing of its name may be one.
"""

import sys
from types import FrameType, ModuleType
from typing import Any

from airflow._leoflow.refusal import is_standard

_DAGS = "__leoflow_dags__"
_ABSENT = object()


class _DagModule(ModuleType):
    def __getattribute__(self, name: str) -> Any:
        if name.startswith("__"):
            return super().__getattribute__(name)
        own, caller = vars(self).get(name, _ABSENT), sys._getframe(1)
        # Code that spells the name out, and mock or pickle, mean the module's own attribute.
        if own is not _ABSENT and (name in caller.f_code.co_names or is_standard(caller)):
            return own
        if tasks := _tasks_named(self, name):
            return _only_meaning(self, name, tasks, own)
        return super().__getattribute__(name)


def expose(dag: Any) -> None:
    """Make the functions of a DAG's tasks attributes of each module that is being imported."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        module = sys.modules.get(frame.f_globals.get("__name__", ""))
        importing = frame.f_code.co_name == "<module>" and type(module) in (ModuleType, _DagModule)
        if importing and vars(module) is frame.f_globals:
            module.__class__ = _DagModule
            # By id, so that the DAGs of a reloaded module replace the earlier ones.
            frame.f_globals.setdefault(_DAGS, {})[dag.dag_id] = dag
        frame = frame.f_back


def _tasks_named(module: ModuleType, name: str) -> list[Any]:
    tasks = (task for dag in vars(module)[_DAGS].values() for task in dag.tasks)
    return [task for task in tasks if getattr(_function(task), "__name__", None) == name]


def _only_meaning(module: ModuleType, name: str, tasks: list[Any], own: Any) -> Any:
    function = _function(tasks[0])
    problem = None
    if other := next((task for task in tasks if not _same(_function(task), function)), None):
        problem = f"the tasks {tasks[0].task_id!r} and {other.task_id!r} run different functions"
    elif _same(getattr(own, "function", own), function):
        return own
    elif own is not _ABSENT and not any(getattr(own, "operator", own) is task for task in tasks):
        problem = f"it is the function of the task {tasks[0].task_id!r} and also {own!r:.80}"
    if problem:
        raise AttributeError(
            f"The name {name!r} in the module {module.__name__!r} has two meanings: {problem}. "
            "Leoflow finds a task's function by its name alone, so give each a name of its own."
        )
    # The runner reads a failure callback from the decorator, or else from the DAG's own task.
    found = getattr(tasks[0], "_decorator", function)
    if len(tasks) > 1 and found is not function:
        found = found.override(on_failure_callback=None)
    return found


def _function(task: Any) -> Any:
    return getattr(task, "python_callable", None)


def _same(first: Any, second: Any) -> bool:
    """One `def` that runs twice gives the same function, unless the two hold different values."""
    if not all(hasattr(each, "__closure__") for each in (first, second)):
        return first is second
    held = [_held(each) for each in (first, second)]
    return len(held[0]) == len(held[1]) and all(a is b for a, b in zip(*held, strict=True))


def _held(function: Any) -> list[Any]:
    cells = [_contents(cell) for cell in function.__closure__ or ()]
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    owner = getattr(function, "__self__", None)
    return [function.__code__, function.__globals__, owner, *cells, *defaults]


def _contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _ABSENT
