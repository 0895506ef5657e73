"""Loads a DAG file and describes it. This changes the process for good, so it runs once in each."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from airflow._leoflow import requirements
from airflow._leoflow.parser import environment, features, finders, providers, task_imports
from airflow._leoflow.parser.loading import Load, load
from airflow._leoflow.parser.policy import Policy
from airflow._leoflow.parser.problems import Entry, from_error, place, problem
from airflow._leoflow.parser.source import Import
from airflow._leoflow.refusal import Location, unsupported
from airflow.sdk.definitions._internal.contextmanager import DagContext
from airflow.sdk.exceptions import AirflowException


def report_on(
    dag_file: str, policy: Policy, *, installed: bool = False, paths: Sequence[str] = ()
) -> Entry:
    """With `installed`, nothing is a placeholder. `paths` follow the file's folder on the path."""
    file = os.path.abspath(dag_file)
    folders = list(dict.fromkeys([os.path.dirname(file), *paths]))
    problems = list(environment.hidden_modules(file, folders)) if installed else []
    unresolved = {} if installed else finders.install().unresolved
    loaded = load(file, folders)
    dags = list(DagContext.created)
    problems += _load_problems(loaded, dags, Location(file, 1))
    problems += _dag_problems(dags)
    refused = features.refused_uses(dags, loaded.ran, policy)
    if installed and not loaded.error:
        # A task that Leoflow refuses never reaches its runner.
        places = {use.location for use in refused}
        tasks = [task for dag in dags for task in dag.tasks if task._location not in places]
        problems += environment.unfound_tasks(loaded.module, tasks)

    found = task_imports.reachable(file, folders, loaded.ran, dags)
    failures = list(
        task_imports.failures(found if installed else list(filter(providers.is_core, found)))
    )
    for each, error in failures:
        at = place(error, each.location)
        if not each.optional and all((p["file"], p["line"]) != at for p in problems):
            problems.append(from_error(error, each.location))
    for use in refused:
        message = unsupported(use.subject, use.feature.value)
        problems.append(problem("unsupported", message, use.location))
    required = [each for each in found if not (each.optional or each.fallback_for)]
    needed = providers.needed(required, dags, policy)

    report = {
        "dags": [_describe(dag) for dag in dags],
        "providers": [
            {"module": module, "distribution": requirements.distribution(module), **at._asdict()}
            for module, at in needed
        ],
        "problems": problems,
        "unresolved": [{"module": name, **at._asdict()} for name, at in unresolved.items()],
        "files": sorted({file, *task_imports.files(found, folders)}),
        "notes": loaded.notes,
    }
    if installed:
        absent = [(module, at) for module, at in needed if not providers.is_installed(module)]
        absent += _absent(loaded, failures, Location(file, 1))
        report["absent"] = [{"module": name, **at._asdict()} for name, at in dict.fromkeys(absent)]
    return report


def _load_problems(loaded: Load, dags: list[Any], start: Location) -> Iterator[Entry]:
    if loaded.error:
        found = from_error(loaded.error, start)
    elif not dags:
        message = "The file makes no DAG. A function under @dag must also be called."
        found = problem("error", message, start)
    else:
        return
    if loaded.unset and not isinstance(loaded.error, ImportError):
        found["message"] += f" (It read what is not set: {', '.join(loaded.unset[-5:])}.)"
        found["unset"] = loaded.unset
    yield found


def _dag_problems(dags: list[Any]) -> Iterator[Entry]:
    seen = set()
    for dag in dags:
        if dag.dag_id in seen:
            yield problem("error", f"Two DAGs have the id {dag.dag_id!r}.", dag._location)
        seen.add(dag.dag_id)
        try:
            dag.validate()
            dag.check_cycle()
        except (AirflowException, ValueError) as error:
            yield problem("error", str(error), dag._location)


def _absent(
    loaded: Load, failures: list[tuple[Import, BaseException]], start: Location
) -> Iterator[tuple[str, Location]]:
    errors = [(loaded.error, start)] if loaded.error else []
    for error, at in errors + [(error, each.location) for each, error in failures]:
        yield from ((name, place(error, at)) for name in environment.absent_names(error))
    yield from ((each.path, each.location) for each, _ in failures if not each.level)


def _describe(dag: Any) -> Entry:
    tasks = [
        {"task_id": task.task_id, "operator": task.operator_name, "line": task._location.line}
        for task in dag.tasks
    ]
    edges = sorted(
        [task.task_id, after] for task in dag.tasks for after in task.downstream_task_ids
    )
    return {"dag_id": dag.dag_id, "tasks": tasks, "edges": edges}
