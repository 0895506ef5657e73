"""Loads a DAG file and describes it. This changes the process for good, so it runs once in each."""

import importlib
import os
import sys
import traceback
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from airflow._leoflow import imports, requirements
from airflow._leoflow.outline import OperatorOutline
from airflow._leoflow.parser import features, finders, source
from airflow._leoflow.parser.policy import Policy
from airflow._leoflow.refusal import Location, NotSupportedError, dag_files, is_users, unsupported
from airflow.sdk.definitions._internal.contextmanager import DagContext
from airflow.sdk.definitions.decorators import STANDARD_ONLY
from airflow.sdk.exceptions import AirflowException
from airflow.sdk.log import redact

Entry = dict[str, Any]


def report_on(dag_file: str, policy: Policy) -> Entry:
    file = os.path.abspath(dag_file)
    dag_files.add(file)
    absent = finders.install()
    with source.recording() as ran:
        problems = list(_load(file))
    dags = list(DagContext.created)
    if not dags and not problems:
        message = "The file makes no DAG. A function under @dag must also be called."
        problems.append(_problem("error", message, Location(file, 1)))
    problems += _dag_problems(dags)
    stopped_at = {(problem["file"], problem["line"]) for problem in problems}
    for use in features.refused_uses(dags, ran, policy):
        message = unsupported(use.subject, use.feature.value)
        problems.append(_problem("unsupported", message, use.location))

    found = list(source.all_imports(file))
    problems += _lacking_names([i for i in found if (i.file, i.line) not in stopped_at])
    return {
        "dags": [_describe(dag) for dag in dags],
        "providers": _providers(found, dags, policy),
        "problems": problems,
        "unresolved": [{"module": name, **at._asdict()} for name, at in absent.unresolved.items()],
    }


def _load(file: str) -> Iterator[Entry]:
    """Run the file as Leoflow's runner imports it: by its own name, with its folder on the path."""
    module = ModuleType(os.path.splitext(os.path.basename(file))[0])
    module.__file__ = file
    sys.modules.setdefault(module.__name__, module)
    sys.path.insert(0, os.path.dirname(file))
    try:
        with open(file, "rb") as text:
            exec(compile(text.read(), file, "exec"), vars(module))
    except NotSupportedError as error:
        yield _problem("unsupported", error.reason, error.location)
    except BaseException as error:
        if isinstance(error, SyntaxError):
            message, at = error.msg, Location(error.filename or file, error.lineno or 1)
        else:
            frames = [pair for pair in traceback.walk_tb(error.__traceback__) if is_users(pair[0])]
            message = redact(str(error))
            at = (
                Location(frames[-1][0].f_code.co_filename, frames[-1][1])
                if frames
                else Location(file, 1)
            )
        yield _problem("error", f"{type(error).__name__}: {message}", at)


def _dag_problems(dags: list[Any]) -> Iterator[Entry]:
    seen = set()
    for dag in dags:
        if dag.dag_id in seen:
            yield _problem("error", f"Two DAGs have the id {dag.dag_id!r}.", dag._location)
        seen.add(dag.dag_id)
        try:
            dag.validate()
            dag.check_cycle()
        except (AirflowException, ValueError) as error:
            yield _problem("error", str(error), dag._location)


def _lacking_names(found: list[source.Import]) -> Iterator[Entry]:
    """An import in a task's body would fail only when the task runs."""
    for item in found:
        in_airflow = item.module.partition(".")[0] == "airflow" and not item.level
        if in_airflow and not item.optional and not _provider_module(item) and item.name != "*":
            try:
                module = __import__(item.module, fromlist=[item.name] if item.name else [])
                if item.name:
                    getattr(module, item.name)
            except (ImportError, AttributeError) as error:
                yield _problem("error", str(error), Location(item.file, item.line))


def _providers(found: list[source.Import], dags: list[Any], policy: Policy) -> list[Entry]:
    needed = {
        (module, Location(item.file, item.line)): None
        for item in found
        if (module := _provider_module(item)) and not _shim_supplies(module, item.name, policy)
    }
    for task in (task for dag in dags for task in dag.tasks):
        if task.operator_name.removeprefix("@task.") in STANDARD_ONLY:
            needed["airflow.providers.standard.decorators", task._location] = None
        # An old path, such as airflow.operators.email, leads to a provider without naming it.
        home = task.operator_class.__module__
        if (
            requirements.names_provider(home)
            and not _shim_supplies(home, task.task_type, policy)
            and all(
                requirements.distribution(m) != requirements.distribution(home) for m, _ in needed
            )
        ):
            needed[home, task._location] = None
    return [
        {"module": module, "distribution": requirements.distribution(module), **at._asdict()}
        for module, at in needed
    ]


def _provider_module(item: source.Import) -> str | None:
    """`from airflow.providers import http` names its provider only with the imported name."""
    for module in (item.module, f"{item.module}.{item.name or ''}"):
        if not item.level and requirements.names_provider(module):
            return module
    return None


def _shim_supplies(module: str, name: str | None, policy: Policy) -> bool:
    """Tell whether a task that uses the name can run with no provider."""
    if module.startswith("airflow.providers.http") and not policy.sends_http:
        return False
    if not imports.stand_in_file(module):
        return False
    if name in (None, "*") or imports.stand_in_file(f"{module}.{name}"):
        return True
    supplied = vars(importlib.import_module(module)).get(name)
    return supplied is not None and OperatorOutline not in getattr(supplied, "__mro__", ())


def _describe(dag: Any) -> Entry:
    tasks = [
        {"task_id": task.task_id, "operator": task.operator_name, "line": task._location.line}
        for task in dag.tasks
    ]
    edges = sorted(
        [task.task_id, after] for task in dag.tasks for after in task.downstream_task_ids
    )
    return {"dag_id": dag.dag_id, "tasks": tasks, "edges": edges}


def _problem(kind: str, message: str, location: Location) -> Entry:
    return {"kind": kind, "message": message, **location._asdict()}
