"""What only a DAG's real environment shows: imports that fail, and tasks that cannot be found."""

import os
import sys
import traceback
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from airflow._leoflow import requirements
from airflow._leoflow.parser import source
from airflow._leoflow.parser.problems import Entry, problem
from airflow._leoflow.refusal import Location


def absent_names(error: BaseException) -> Iterator[str]:
    """Yield the modules and distributions for want of which an error may have been raised."""
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause and cause not in seen:
        seen.append(cause)
        yield from requirements.asked_for(str(cause))
        if isinstance(cause, ImportError) and cause.name:
            yield cause.name
            # Python names only the first package that it cannot find on the way to a module.
            for frame, line in traceback.walk_tb(cause.__traceback__):
                for found in source.imports_of(frame.f_code.co_filename):
                    if found.line == line and found.path.startswith(f"{cause.name}."):
                        yield found.path
        cause = cause.__cause__ or cause.__context__


def hidden_modules(file: str, folders: list[str]) -> Iterator[Entry]:
    """A task's image puts the project first on the path, before any module is imported."""
    for name, module in list(sys.modules.items()):
        origin = getattr(getattr(module, "__spec__", None), "origin", None)
        if "." in name or origin is None:
            continue
        for own in source.local_files(source.Import(name), folders):
            if os.path.isabs(origin) or own == file:
                message = f"Its name is that of the module {name}, which tasks need. Rename it."
                yield problem("error", message, Location(own, 1))


def unfound_tasks(module: ModuleType, tasks: list[Any]) -> Iterator[Entry]:
    """Ask for each function as Leoflow's runner does."""
    for task in tasks:
        if (function := getattr(task, "python_callable", None)) is None:
            continue
        try:
            getattr(module, function.__name__)
        except AttributeError as error:
            message = f"The runner cannot find the function of the task {task.task_id!r}. {error}"
            yield problem("error", message, task._location)
