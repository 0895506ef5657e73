"""Runs in a cell's venv: proves what is installed, imports modules as a user would, runs pytest.

usage: python leoflow_cell.py JOB.json [--tests-only]
"""

import faulthandler
import importlib
import json
import os
import resource
import sys
import sysconfig
import threading
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

import leoflow_classes
import leoflow_tools
import leoflow_work
from leoflow_events import describe, emit

# A test that prints without end must not fill the disk before its time is up.
_LARGEST_FILE = 2**30
_TESTS_ONLY = "--tests-only"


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
            name = leoflow_tools.canonical(distribution.name)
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


def resolve_connection_types(distribution: str) -> dict[str, list[str]]:
    """Gives the types that the provider's info names for each class."""
    from importlib.metadata import distribution as find

    def resolve(kind: str, expected: str) -> None:
        from airflow.providers_manager import ProvidersManager

        hook = ProvidersManager().hooks[kind]
        module, _, name = expected.rpartition(".")
        getattr(importlib.import_module(module), name)
        if hook is None or not hook.hook_class_name:
            raise LookupError(f"The connection type {kind} resolves to no hook.")

    types: dict[str, list[str]] = {}
    for entry in find(distribution).entry_points.select(group="apache_airflow_provider"):
        info: dict[str, Any] = {}
        attempt(f"provider info {entry.name}", lambda: info.update(entry.load()()))  # noqa: B023
        for each in info.get("connection-types", []):
            kind, hook = each["connection-type"], each["hook-class-name"]
            attempt(f"connection type {kind}", partial(resolve, kind, hook))
            types.setdefault(hook, []).append(kind)
    return types


def list_classes(imports: dict[str, bool], types: dict[str, list[str]]) -> None:
    site = Path(sysconfig.get_path("purelib"))
    for module, does_import in imports.items():
        if does_import:
            found = list(leoflow_classes.in_module(sys.modules[module]))
        else:
            path = site.joinpath(*module.split("."))
            file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
            found = list(leoflow_classes.in_source(module, file))
        for each in found:
            each["connection_types"] += types.get(f"{module}.{each['name']}", [])
        leoflow_work.write([each | {"imports": does_import} for each in found])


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
    imports = {
        module: attempt(
            f"import {module}", partial(importlib.import_module, module), counted=not job["pytest"]
        )
        for module in job["modules"]
    }
    if job["connection_types_of"]:
        list_classes(imports, resolve_connection_types(job["connection_types_of"]))
    finders[finders.index(view)] = PathFinder
    if not job["pytest"]:
        return 0
    sys.stdout.flush()
    if job["new_interpreter"] or view.has_hidden or not (clean and all(imports.values())):
        # A module may remember that a package was absent, so the tests need a new interpreter.
        os.execv(sys.executable, [sys.executable, *sys.argv, _TESTS_ONLY])
    return run_tests(job)


def run_tests(job: dict[str, Any]) -> int:
    import pytest

    test_only = {n: each for n, each in job["test_only"].items() if n not in job["test_packages"]}
    leoflow_tools.hide(leoflow_tools.modules_of(job["tools"], test_only), set(job["packages"]))
    return pytest.main(job["pytest"])


def limit_exit(seconds: int) -> None:
    """Python ends as it does after a task. If it cannot, this says why and ends it."""

    def give_up() -> None:
        main_thread = threading.main_thread()
        names = [t.name for t in threading.enumerate() if not t.daemon and t is not main_thread]
        why = f"these threads still run: {', '.join(names)}" if names else "an exit handler hangs"
        message = f"Python did not exit in {seconds} s (limits.test), as {why}."
        emit("(exit)", "failed", message=message, fatal=True)
        faulthandler.dump_traceback()
        os._exit(1)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        job = json.load(file)
    status = run_tests(job) if _TESTS_ONLY in sys.argv else main(job)
    limit_exit(job["exit_limit"])
    sys.exit(status)
