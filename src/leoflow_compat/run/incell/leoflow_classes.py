"""Describes a provider's hook, operator and sensor classes, whether or not they import."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

# A sensor is an operator too, so it comes first.
_BASES = {"BaseSensorOperator": "sensor", "BaseOperator": "operator", "BaseHook": "hook"}
_ENDING = re.compile(r"(Sensor)(?:Operator|Async)?$|(Operator|Hook)(?:Async)?$")
Description = dict[str, Any]


def describe(cls: type) -> Description | None:
    """None for a private class, and for one of no kind."""
    bases = {base.__name__ for base in cls.__mro__ if base.__module__.startswith("airflow.")}
    kind = next((kind for base, kind in _BASES.items() if base in bases), None)
    return _description(cls.__module__, cls.__qualname__, kind, getattr(cls, "conn_type", None))


def in_module(module: ModuleType) -> Iterator[Description]:
    for value in list(vars(module).values()):
        # isinstance would ask a lazy object for its class, which loads it.
        is_own = issubclass(type(value), type) and value.__module__ == module.__name__
        if is_own and (found := describe(value)):
            yield found


def in_source(module: str, file: Path) -> Iterator[Description]:
    """For a module that does not import. Only its name and its bases' tell a class's kind."""
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return
    kinds: dict[str, str | None] = {}
    for node in (node for node in tree.body if isinstance(node, ast.ClassDef) and node.bases):
        names = [node.name, *(ast.unparse(base).partition("[")[0] for base in node.bases)]
        hints = {kinds.get(name) or _kind_by_name(name) for name in names}
        kind = kinds[node.name] = next((kind for kind in _BASES.values() if kind in hints), None)
        if found := _description(module, node.name, kind, _assigned_conn_type(node)):
            yield found


def _kind_by_name(name: str) -> str | None:
    ending = _ENDING.search(name)
    return (ending[1] or ending[2]).lower() if ending else None


def _assigned_conn_type(node: ast.ClassDef) -> object:
    for statement in node.body:
        match statement:
            case (
                ast.Assign(targets=[ast.Name("conn_type")], value=ast.Constant(value))
                | ast.AnnAssign(target=ast.Name("conn_type"), value=ast.Constant(value))
            ):
                return value
    return None


def _description(module: str, name: str, kind: str | None, conn_type: object) -> Description | None:
    if not kind or name.startswith("_") or not name.isidentifier():
        return None
    types = [conn_type] if kind == "hook" and conn_type and isinstance(conn_type, str) else []
    return {"module": module, "name": name, "kind": kind, "connection_types": types}
