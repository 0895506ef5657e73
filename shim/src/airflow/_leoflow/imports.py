"""The import hook: it explains what is missing, and supplies stand-ins for two providers."""

import os
import sys
from collections.abc import MutableSequence, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from types import FrameType, ModuleType
from typing import NoReturn

from airflow._leoflow import airflow_names, requirements

PROVIDERS = "airflow.providers"
_STAND_INS = os.path.join(os.path.dirname(__file__), "stand_ins")


class ShimModule(ModuleType):
    """A module of the shim, which says so when it lacks a name."""

    def __getattr__(self, name: str) -> NoReturn:
        module = self.__name__
        if module.startswith(f"{PROVIDERS}."):
            reason = f": the Leoflow shim's stand-in lacks it. {requirements.advice(module)}"
        else:
            reason = airflow_names.why_no_name(module, name)
        # Python drops an AttributeError's text in `from m import x`, and hasattr() lets an
        # ImportError through, so each gets its own type. A submodule that is still being
        # imported is found by Python only after an AttributeError.
        if f"{module}.{name}" not in sys.modules and _runs_from_import(sys._getframe().f_back):
            raise ImportError(f"cannot import name {name!r} from {module!r}{reason}", name=module)
        raise AttributeError(f"module {module!r} has no attribute {name!r}{reason}")


class _ShimLoader(SourceFileLoader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return ShimModule(spec.name)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith("airflow."):
            return None
        spec = PathFinder.find_spec(name, path, target) or _ask_other_finders(name, path)
        if name == PROVIDERS:
            return spec or ModuleSpec(name, None, is_package=True)
        if not name.startswith(f"{PROVIDERS}."):
            return _as_shim(spec) if spec else _missing(name)
        # An uninstalled provider can leave an empty folder, which imports as a namespace.
        if spec is None or spec.origin is None:
            spec = stand_in(name) or spec
        if spec is None:
            return _missing(name)
        if (spec.origin or "").startswith(_STAND_INS):
            return _as_shim(spec)
        requirements.check(name)
        return spec


def install(package_path: MutableSequence[str]) -> None:
    """Join the providers' part of the `airflow` package to ours, and start the import hook."""
    for entry in sys.path:
        folder = os.path.abspath(os.path.join(entry, "airflow"))
        # A folder with an __init__.py is another Airflow, whose modules must never mix with ours.
        if os.path.isdir(os.path.join(folder, "providers")) and not os.path.exists(
            os.path.join(folder, "__init__.py")
        ):
            package_path.append(folder)
    sys.modules["airflow"].__class__ = ShimModule
    sys.meta_path.insert(0, _Finder())


def stand_in(name: str) -> ModuleSpec | None:
    """Return the shim's own version of a provider's module, if it has one."""
    parent = name.rpartition(".")[0]
    if (file := stand_in_file(name)) and (parent == PROVIDERS or is_stand_in(parent)):
        return spec_from_file_location(name, file, loader=_ShimLoader(name, file))
    return None


def stand_in_file(name: str) -> str | None:
    location = os.path.join(_STAND_INS, *name.split(".")[2:])
    files = (os.path.join(location, "__init__.py"), f"{location}.py")
    return next(filter(os.path.isfile, files), None)


def is_stand_in(module: str) -> bool:
    """Tell whether an imported module is the shim's version of a provider's."""
    return (vars(sys.modules[module]).get("__file__") or "").startswith(_STAND_INS)


def _ask_other_finders(name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    """Editable installs bring finders of their own."""
    ours = next(i for i, finder in enumerate(sys.meta_path) if isinstance(finder, _Finder))
    others = (finder for finder in sys.meta_path[ours + 1 :] if finder is not PathFinder)
    return next(filter(None, (finder.find_spec(name, path) for finder in others)), None)


def _as_shim(spec: ModuleSpec) -> ModuleSpec:
    if isinstance(spec.loader, SourceFileLoader):
        spec.loader = _ShimLoader(spec.name, spec.loader.path)
    return spec


def _missing(name: str) -> ModuleSpec | None:
    """Raise the explained error for an import. `importlib.util.find_spec` must still get None."""
    wanted = _module_being_imported()
    if wanted is None:
        return None
    if not name.startswith(f"{PROVIDERS}."):
        reason = airflow_names.why_no_module(wanted if wanted.startswith(name) else name)
        raise ModuleNotFoundError(f"No module named {name!r}{reason}", name=name)
    package = requirements.provider_package(wanted if wanted.startswith(name) else name)
    if package in sys.modules and not is_stand_in(package):
        return None
    absent = min(name, package, key=len)
    advice = requirements.advice(package)
    raise ModuleNotFoundError(f"No module named {absent!r}. {advice}", name=name)


def _module_being_imported() -> str | None:
    """Return the full name in the import statement under way; parents are imported first."""
    frame: FrameType | None = sys._getframe(3)
    wanted = None
    while frame and frame.f_globals.get("__name__", "").endswith(("_bootstrap", "_importlib")):
        if frame.f_code.co_name == "_find_and_load_unlocked":
            wanted = frame.f_locals["name"]
        frame = frame.f_back
    return wanted


def _runs_from_import(frame: FrameType | None) -> bool:
    from opcode import opmap

    return frame is not None and frame.f_code.co_code[frame.f_lasti] == opmap["IMPORT_FROM"]
