"""The fsspec file system of each scheme. All but the local one come from providers."""

import functools
import importlib
import inspect
from collections.abc import Callable
from typing import Any

from airflow.providers_manager import ProvidersManager


def _local(conn_id: str | None, storage_options: dict[str, Any]) -> Any:
    return importlib.import_module("fsspec").filesystem("file", **storage_options)


@functools.cache
def _register_filesystems() -> dict[str, Callable[..., Any]]:
    modules = map(importlib.import_module, ProvidersManager().filesystem_module_names)
    provided = {
        name: module.get_fs for module in modules for name in getattr(module, "schemes", ())
    }
    return {"file": _local, "local": _local, **provided}


def has_fs(scheme: str) -> bool:
    return scheme in _register_filesystems()


def get_fs(
    scheme: str, conn_id: str | None = None, storage_options: dict[str, Any] | None = None
) -> Any:
    make: Any = _local if scheme in ("file", "local") else _register_filesystems().get(scheme)
    if make is None:
        raise ValueError(f"No filesystem registered for scheme {scheme}. Install its provider.")
    takes_options = len(inspect.signature(make).parameters) > 1
    return (
        make(conn_id, storage_options or {}) if takes_options or storage_options else make(conn_id)
    )
