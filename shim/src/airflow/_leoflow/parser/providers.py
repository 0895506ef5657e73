"""Which providers a DAG needs, given those that the shim stands in for."""

import importlib
from importlib.util import find_spec
from typing import Any

from airflow._leoflow import imports, requirements
from airflow._leoflow.outline import OperatorOutline
from airflow._leoflow.parser.policy import Policy
from airflow._leoflow.parser.source import Import
from airflow._leoflow.refusal import Location
from airflow.sdk.definitions.decorators import STANDARD_ONLY


def needed(found: list[Import], dags: list[Any], policy: Policy) -> list[tuple[str, Location]]:
    """Return a module of a provider's for each place that needs one."""
    places = {
        (module, each.location): None
        for each in found
        if (module := provider_module(each)) and not shim_supplies(module, each.name, policy)
    }
    for task in (task for dag in dags for task in dag.tasks):
        if task.operator_name.removeprefix("@task.") in STANDARD_ONLY:
            places["airflow.providers.standard.decorators", task._location] = None
        # An old path, such as airflow.operators.email, leads to a provider without naming it.
        home = task.operator_class.__module__
        if (
            requirements.names_provider(home)
            and ".decorators." not in home
            and not shim_supplies(home, task.task_type, policy)
            and all(
                requirements.distribution(m) != requirements.distribution(home) for m, _ in places
            )
        ):
            places[home, task._location] = None
    return list(places)


def provider_module(found: Import) -> str | None:
    """`from airflow.providers import http` names its provider only with the imported name."""
    modules = () if found.level else (found.module, found.path)
    return next(filter(requirements.names_provider, modules), None)


def is_core(found: Import) -> bool:
    """Tell whether an import can be tried with nothing but the shim installed."""
    in_airflow = found.module.partition(".")[0] == "airflow" and not found.level
    return in_airflow and not provider_module(found)


def shim_supplies(module: str, name: str | None, policy: Policy) -> bool:
    """Tell whether a task that uses the name can run with no provider."""
    if module.startswith("airflow.providers.http") and not policy.sends_http:
        return False
    if not imports.stand_in_file(module):
        return False
    if name in (None, "*") or imports.stand_in_file(f"{module}.{name}"):
        return True
    try:
        supplied = vars(importlib.import_module(module)).get(name)
    except ImportError:
        return False
    return supplied is not None and OperatorOutline not in getattr(supplied, "__mro__", ())


def is_installed(module: str) -> bool:
    """Tell whether the real provider that holds `module` is here."""
    try:
        spec = find_spec(requirements.provider_package(module))
    except ImportError:
        return False
    return bool(spec and spec.origin and spec.origin != imports.stand_in_file(spec.name))
