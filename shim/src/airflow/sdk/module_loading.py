import functools
import importlib
from collections.abc import Iterator
from types import ModuleType
from typing import Any


def import_string(dotted_path: str) -> Any:
    module, _, name = dotted_path.rpartition(".")
    if not module:
        raise ImportError(f"{dotted_path} doesn't look like a module path")
    try:
        return getattr(importlib.import_module(module), name)
    except AttributeError as error:
        raise ImportError(f"cannot import name {name!r} from {module!r}") from error


def qualname(o: Any, use_qualname: bool = False, exclude_module: bool = False) -> str:
    """Return the import path of a function or a class, or of an object's class."""
    if exclude_module and isinstance(o, functools.partial):
        o = o.func
    named = o if callable(o) and hasattr(o, "__name__") else type(o)
    name: str = (
        named.__qualname__ if use_qualname or exclude_module or named is not o else o.__name__
    )
    return name if exclude_module else f"{named.__module__}.{name}"


def iter_namespace(ns: ModuleType) -> Iterator[Any]:
    import pkgutil

    return pkgutil.iter_modules(ns.__path__, f"{ns.__name__}.")


def is_valid_dotpath(path: object) -> bool:
    return isinstance(path, str) and path.isascii() and all(map(str.isidentifier, path.split(".")))
