"""Tells the harness what happens in a cell, a line at a time, so that a crash loses nothing."""

import importlib
import linecache
import os
import re
import sys
import traceback
from collections.abc import Iterator

# Bound now, as a test's fixtures may still be mocking them when its outcome is written.
from io import FileIO
from json import dumps
from typing import Any

_EVENTS = os.environ.get("LEOFLOW_EVENTS", "")
_MESSAGE_LIMIT = 2000
_WORDINGS = (
    r"No module named '(?P<module>[\w.]+)'",
    r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'",
    r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'",
)
# common-compat tries paths from the newest to the oldest, and chains only the last one's error.
_COMPAT = re.compile(r"Could not import (module )?'(\w+)' from (?:any of: \()?'([\w.]+)'")


def emit(name: str, outcome: str, **details: Any) -> None:
    append(_EVENTS, {"name": name, "outcome": outcome, **details})


def append(path: str, record: dict[str, Any]) -> None:
    """In one write, so that the lines of several processes do not mix."""
    with FileIO(path, "a") as file:
        file.write(f"{dumps(record)}\n".encode())


def describe(error: BaseException) -> dict[str, Any]:
    """The details of a failure: its message and, if a name is missing, which and for whom."""
    message = "".join(traceback.format_exception_only(error)).strip()
    if isinstance(error, SyntaxError):
        message = f"{type(error).__name__}: {error}"
    details: dict[str, Any] = {"message": message[:_MESSAGE_LIMIT]}
    for link in _chain(error):
        if missing := _missing(link):
            details["missing"] = {**missing, **_wanted_by(link)}
            break
    return details


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        # Providers also re-raise an ImportError as "optional feature", with no `from`.
        wraps = isinstance(error, ImportError) or "Optional" in type(error).__name__
        error = error.__cause__ or (error.__context__ if wraps else None)


def _missing(error: BaseException) -> dict[str, Any] | None:
    if not isinstance(error, (ImportError, AttributeError)):
        return None
    if tried := _COMPAT.match(str(error)):
        try:
            module = importlib.import_module(tried[3])
            if not tried[1]:
                getattr(module, tried[2])
        except (ImportError, AttributeError) as first:
            found = _missing(first)
            is_parent = found and tried[3].startswith(f"{found['name']}.")
            return _place(tried[3], None) if is_parent else found
    for wording in _WORDINGS:
        if said := re.match(wording, str(error)):
            name = said.groupdict().get("name")
            return _place(said["module"] if name else _asked_for(said["module"], error), name)
    if isinstance(error, AttributeError) and error.name and error.obj is not None:
        for owner in (error.obj if isinstance(error.obj, type) else type(error.obj)).__mro__:
            if _is_core(owner.__module__):
                return _place(owner.__module__, f"{owner.__name__}.{error.name}")
    if isinstance(error, ModuleNotFoundError) and error.name:
        return _place(error.name, None)
    return None


def _asked_for(missing: str, error: BaseException) -> str:
    """Python names only the first package that it cannot find on the way to a module."""
    for frame, line in traceback.walk_tb(error.__traceback__):
        source = linecache.getline(frame.f_code.co_filename, line)
        if _is_core(missing) and (whole := re.search(rf"\b{re.escape(missing)}(\.\w+)+", source)):
            return whole[0]
    return missing


def _is_core(module: str) -> bool:
    parts = module.split(".")
    return parts[0] == "airflow" and parts[1:2] != ["providers"]


def _place(module: str, name: str | None) -> dict[str, Any] | None:
    if not _is_core(module):
        # A name that an installed package lacks is a matter of versions, not of what is installed.
        return None if name else {"name": module}
    path = module.replace(".", "/")
    is_package = hasattr(sys.modules.get(module), "__path__")
    return {
        "name": f"{module}.{name}" if name else module,
        "shim_file": f"shim/src/{path}/__init__.py" if is_package else f"shim/src/{path}.py",
    }


def _wanted_by(error: BaseException) -> dict[str, Any]:
    """The innermost line that asked for the name, leaving out those that only pass it on."""
    places = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        module = frame.f_globals.get("__name__", "")
        if not module.startswith(("importlib", "_frozen", "_pytest", "pluggy", "leoflow_", "__m")):
            _, installed, path = frame.f_code.co_filename.rpartition("site-packages/")
            asker = "shim" if _is_core(module) else "provider" if installed else "test"
            passes_on = asker == "shim" or module.endswith("common.compat._compat_utils")
            places.append((passes_on, {"wanted_by": f"{path}:{line}", "asker": asker}))
    chosen = [place for passes_on, place in places if not passes_on] or [p for _, p in places]
    return chosen[-1] if chosen else {}
