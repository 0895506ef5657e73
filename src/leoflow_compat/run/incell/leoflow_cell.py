"""Runs in a cell's venv: proves what is installed, imports modules as a user would, runs pytest.

usage: python leoflow_cell.py JOB.json
"""

import atexit
import gc
import importlib
import json
import os
import re
import resource
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

from leoflow_events import describe, emit

# A test that prints without end must not fill the disk before its time is up.
_LARGEST_FILE = 2**30


class UsersView(PathFinder):
    """Stands in for PathFinder, and hides the distributions that only the tests have."""

    def __init__(self, test_only: dict[str, list[str]]) -> None:
        self._distributions = set(test_only)
        self._modules = {module for modules in test_only.values() for module in modules}
        self.has_hidden = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:  # type: ignore[override]
        if name in self._modules:
            self.has_hidden = True
            return None
        return PathFinder.find_spec(name, path, target)

    def find_distributions(self, *args: Any, **kwargs: Any) -> Iterator[Any]:  # type: ignore[override]
        for distribution in PathFinder.find_distributions(*args, **kwargs):
            name = re.sub(r"[-_.]+", "-", distribution.name).lower()
            if name not in self._distributions:
                yield distribution
            elif name.startswith("apache-airflow-providers"):
                self.has_hidden = True


def attempt(name: str, action: Callable[[], object], *, counted: bool = True) -> bool:
    """A step that is not `counted` only guards the tests: it counts if it fails."""
    emit(name, "started")
    try:
        action()
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        emit(name, "failed", **describe(error))
        return False
    emit(name, "passed", counted=counted)
    return True


def prove_airflow(version: str, *, real: bool) -> None:
    import airflow

    site = os.path.dirname(os.path.dirname(airflow.__file__))
    has_core = any(name.startswith("apache_airflow_core-") for name in os.listdir(site))
    if not site.startswith(sys.prefix) or has_core != real or airflow.__version__ != version:
        wanted = "real Airflow" if real else "the shim"
        raise RuntimeError(f"Expected {wanted} {version}, not {airflow.__version__} in {site}.")


def resolve_connection_types(distribution: str) -> None:
    from importlib.metadata import distribution as find

    def resolve(kind: str, expected: str) -> None:
        from airflow.providers_manager import ProvidersManager

        hook = ProvidersManager().hooks[kind]
        module, _, name = expected.rpartition(".")
        getattr(importlib.import_module(module), name)
        if hook is None or not hook.hook_class_name:
            raise LookupError(f"The connection type {kind} resolves to no hook.")

    for entry in find(distribution).entry_points.select(group="apache_airflow_provider"):
        info: dict[str, Any] = {}
        attempt(f"provider info {entry.name}", lambda: info.update(entry.load()()))  # noqa: B023
        for each in info.get("connection-types", []):
            kind = each["connection-type"]
            attempt(f"connection type {kind}", partial(resolve, kind, each["hook-class-name"]))


def main(job: dict[str, Any]) -> int:
    hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    if hard_limit == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_FSIZE, (_LARGEST_FILE, hard_limit))
    finders: list[Any] = sys.meta_path
    view, place = UsersView(job["test_only"]), finders.index(PathFinder)
    finders[place] = view
    clean = attempt(
        "import airflow", partial(prove_airflow, job["version"], real=job["real"]), counted=False
    )
    for module in job["modules"]:
        clean &= attempt(
            f"import {module}", partial(importlib.import_module, module), counted=not job["pytest"]
        )
    if job["connection_types_of"]:
        resolve_connection_types(job["connection_types_of"])
    finders[finders.index(view)] = PathFinder
    if not job["pytest"]:
        return 0
    sys.stdout.flush()
    if view.has_hidden or not clean:
        # A module may remember that a package was absent, so the tests need a new interpreter.
        os.execv(sys.executable, [sys.executable, "-m", "pytest", *job["pytest"]])
    import pytest

    return pytest.main(job["pytest"])


if __name__ == "__main__":
    # Collecting often, and freeing every object at the end, would be a fifth of a cell's time.
    gc.set_threshold(1_000_000)
    with open(sys.argv[1], encoding="utf-8") as file:
        status = main(json.load(file))
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os._exit(status)
