"""The parser's import hooks. They exist in no other mode."""

import functools
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from airflow import exceptions, sdk
from airflow._leoflow import dbt, imports, unknown
from airflow._leoflow.parser import source
from airflow._leoflow.parser.placeholder import Placeholder, operator_class
from airflow._leoflow.refusal import Location, is_users
from airflow.providers_manager import ProvidersManager
from airflow.sdk.bases.decorator import DecoratedOperator, task_decorator_factory

# This module only hands on the core's names, and DAG, @task and the like must be the real ones.
_COMPAT_SDK = "airflow.providers.common.compat.sdk"
# These modules of the shim need a package that the parser does not have.
_NEED_PACKAGES = ("airflow.io", "airflow.listeners", "airflow.sdk.io")
_IMPORT_MACHINERY = ("<frozen importlib._bootstrap", source.__file__)
_DECORATED_OPERATORS = {
    "branch_external_python": "standard.operators.python.BranchExternalPythonOperator",
    "branch_virtualenv": "standard.operators.python.BranchPythonVirtualenvOperator",
    "docker": "docker.operators.docker.DockerOperator",
    "external_python": "standard.operators.python.ExternalPythonOperator",
    "kubernetes": "cncf.kubernetes.operators.pod.KubernetesPodOperator",
    "kubernetes_cmd": "cncf.kubernetes.operators.pod.KubernetesPodOperator",
    "virtualenv": "standard.operators.python.PythonVirtualenvOperator",
}


class _PlaceholderLoader:
    """Loads an empty package, or a stand-in, and makes a placeholder of any name that it lacks."""

    def __init__(self, stand_in: Any = None) -> None:
        self._stand_in = stand_in

    def create_module(self, spec: ModuleSpec) -> None: ...

    def exec_module(self, module: ModuleType) -> None:
        if self._stand_in:
            self._stand_in.exec_module(module)
        placeholder = Placeholder(module.__name__)
        originals = (sdk, exceptions) if module.__name__ == _COMPAT_SDK else ()

        def get(name: str) -> Any:
            for real in originals:
                if not name.startswith("_") and hasattr(real, name):
                    return getattr(real, name)
            return placeholder.__getattr__(name)

        vars(module)["__getattr__"] = get


def _placeholder_spec(name: str) -> ModuleSpec:
    loader: Any = _PlaceholderLoader()
    return ModuleSpec(name, loader, is_package=True)


class _ProviderFinder:
    """Passes over installed providers too, so the report is the same wherever it is made."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.startswith(_NEED_PACKAGES):
            return _placeholder_spec(name)
        if not name.startswith(f"{imports.PROVIDERS}."):
            return None
        spec: Any = imports.stand_in(name) or _placeholder_spec(name)
        if spec.submodule_search_locations is None:
            spec.loader = _PlaceholderLoader(spec.loader)
        found: ModuleSpec = spec
        return found


class AbsentPackageFinder:
    """Asked last, for what the DAG's own files import and nothing else could find."""

    def __init__(self) -> None:
        self.unresolved: dict[str, Location] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_code.co_filename.startswith(_IMPORT_MACHINERY):
            frame = frame.f_back
        if frame is None or not is_users(frame):
            return None
        parent = sys.modules.get(name.rpartition(".")[0])
        if parent and isinstance(parent.__loader__, _PlaceholderLoader):
            return _placeholder_spec(name)
        location = Location(frame.f_code.co_filename, frame.f_lineno)
        here = (found for found in source.imports_of(location.file) if found.line == location.line)
        # A package that is here and lacks a module is a mistake in the DAG.
        if (parent and vars(parent).get("__file__")) or any(found.optional for found in here):
            return None
        self.unresolved[name] = location
        return _placeholder_spec(name)


def _task_decorator(manager: ProvidersManager, name: str) -> Any:
    """Any provider may declare the name, and only those that a policy asks about are known."""
    known = _DECORATED_OPERATORS.get(name, f"unknown.operators.{name}.Operator")

    class Decorated(DecoratedOperator, operator_class(f"{imports.PROVIDERS}.{known}")):  # type: ignore[misc]
        custom_operator_name = f"@task.{name}"

    return functools.partial(task_decorator_factory, decorated_operator_class=Decorated)


def _with_known_options(init: Any) -> Any:
    """Leave out the options whose values the parser cannot know, so that their defaults apply."""

    def known(options: dict[str, Any]) -> dict[str, Any]:
        return {
            name: known(value) if name == "default_args" and isinstance(value, dict) else value
            for name, value in options.items()
            if name.endswith("_id") or not isinstance(value, Placeholder)
        }

    return functools.wraps(init)(lambda *args, **kwargs: init(*args, **known(kwargs)))


def install() -> AbsentPackageFinder:
    absent = AbsentPackageFinder()
    sys.meta_path.insert(0, _ProviderFinder())
    sys.meta_path.append(absent)
    sys.modules["dexaflow"] = sys.modules["leoflow"] = dbt
    unknown.make = Placeholder
    ProvidersManager.find_task_decorator = _task_decorator  # type: ignore[method-assign, assignment]
    for owner in (sdk.DAG, sdk.TaskGroup, sdk.BaseOperator, sdk.BaseSensorOperator):
        owner.__init__ = _with_known_options(owner.__init__)
    return absent
