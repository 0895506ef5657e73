"""common-compat's lazy names: each stands for the first of several paths that imports."""

import ast
import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from leoflow_compat.upkeep.provider_imports import Alternatives, Import, ImportedName

LazyNames = Mapping[str, Sequence[ImportedName]]


def read(module: str, tree: ast.Module) -> LazyNames:
    """The module's lazy names, if it hands tables to `create_module_getattr`."""
    calls = (node.func for node in ast.walk(tree) if isinstance(node, ast.Call))
    if not any(getattr(called, "id", "") == "create_module_getattr" for called in calls):
        return {}
    tables = {}
    for table, name, value in _entries(tree):
        paths = [value] if isinstance(value, str) else list(value)
        if "RENAME" in table:
            choices = [ImportedName(f"{paths[0]}.{name}", 0), ImportedName(".".join(paths[1:]), 0)]
        elif "MODULE" in table:
            choices = [ImportedName(path, 0, is_module=True) for path in paths]
        else:
            choices = [ImportedName(f"{path}.{name}", 0) for path in paths]
        tables[f"{module}.{name}"] = choices
    return tables


def follow(imports: Iterable[Import], tables: LazyNames) -> list[Import]:
    """The same imports in core names. A provider's other names are not the shim's to supply."""
    found: list[Import] = []
    for imported in imports:
        if isinstance(imported, Alternatives):
            found.append(
                replace(imported, branches=[follow(each, tables) for each in imported.branches])
            )
            continue
        path, attributes = imported.path, imported.attributes
        while attributes and path not in tables:
            path, attributes = f"{path}.{attributes[0]}", attributes[1:]
        if path in tables:
            # Leaving the name out ends any loop among the tables.
            rest = {other: choices for other, choices in tables.items() if other != path}
            choices = [replace(c, line=imported.line, attributes=attributes) for c in tables[path]]
            found.append(Alternatives([follow([choice], rest) for choice in choices]))
        elif not f"{path}.".startswith("airflow.providers."):
            found.append(imported)
    return found


def _entries(tree: ast.Module) -> Iterator[tuple[str, str, Any]]:
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Name(table)], ast.Dict() as entries) | ast.AnnAssign(
                ast.Name(table), _, ast.Dict() as entries
            ):
                pairs = list(zip(entries.keys, entries.values, strict=True))
            case ast.Assign([ast.Subscript(ast.Name(table), index)], entry):
                pairs = [(index, entry)]
            case _:
                continue
        for key, value in pairs:
            with contextlib.suppress(ValueError):
                if key and isinstance(paths := ast.literal_eval(value), (str, tuple)):
                    yield table, ast.literal_eval(key), paths
