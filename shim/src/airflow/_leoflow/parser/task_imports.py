"""Picks the imports that a DAG's load or its tasks may run, and tries them."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from airflow._leoflow.parser import source
from airflow._leoflow.parser.source import Import
from airflow._leoflow.refusal import Location

# These operators run their function in an environment of its own.
_RUNS_ELSEWHERE = re.compile("virtualenv|external_?python|docker|kubernetes", re.IGNORECASE)


def reachable(file: str, folders: list[str], ran: list[Import], dags: list[Any]) -> list[Import]:
    # A file that changes the module path leads to modules that only running it finds.
    found = list(source.all_imports([file, *(each.file for each in ran)], folders))
    read = {each.file for each in found}
    mentioned = source.names_in(read) if read - {file} else set()
    codes = [
        getattr(getattr(task, "python_callable", None), "__code__", None)
        for dag in dags
        for task in dag.tasks
        if _runs_elsewhere(task)
    ]
    elsewhere = {Location(code.co_filename, code.co_firstlineno) for code in codes if code}

    def may_run(each: Import) -> bool:
        if each.conditional or not each.functions:
            return not each.conditional or each in ran
        outer = each.functions[0]
        used = outer.decorated or outer.name in mentioned or outer.name.startswith("__")
        away = any((each.file, function.line) in elsewhere for function in each.functions)
        return (used or each.file == file or outer.name == "execute") and not away

    return list(filter(may_run, found))


def files(found: list[Import], folders: list[str]) -> set[str]:
    """Return the author's files that hold these imports, or that they run."""
    return {file for each in found for file in (each.file, *source.local_files(each, folders))}


def _runs_elsewhere(task: Any) -> bool:
    names = [c.__name__ for c in task.operator_class.__mro__ if c.__module__.startswith("airflow.")]
    return any(map(_RUNS_ELSEWHERE.search, names))


def failures(found: list[Import]) -> Iterator[tuple[Import, BaseException]]:
    """Run each import, but a fallback only if it would be fallen back on."""
    failed: set[Import] = set()
    for each in found:
        is_reached = not each.fallback_for or not failed.isdisjoint(each.fallback_for)
        if is_reached and (error := _attempt(each)):
            failed.add(each)
            yield each, error


def _attempt(found: Import) -> BaseException | None:
    scope = {"__name__": "airflow._leoflow.parser", "__package__": ""}
    if found.level:
        modules = (getattr(each, "__dict__", {}) for each in list(sys.modules.values()))
        importer = next((each for each in modules if each.get("__file__") == found.file), None)
        # Its module failed to import, which is reported where that was asked for.
        if importer is None:
            return None
        scope["__package__"] = importer.get("__package__") or ""
    origin = "." * found.level + found.module
    statement = f"from {origin} import {found.name}" if found.name else f"import {origin}"
    try:
        exec(statement, scope)
    except BaseException as error:
        return error
    return None
