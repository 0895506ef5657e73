"""Finds the imports in a DAG's files without running them, so those in task bodies too."""

import ast
import builtins
import contextlib
import functools
import os
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from airflow._leoflow.refusal import is_users

_CATCHES_IMPORT_ERROR = {"ImportError", "ModuleNotFoundError"}


class Import(NamedTuple):
    module: str
    name: str | None  # The x of `from module import x`.
    level: int
    file: str
    line: int
    optional: bool  # The file handles its failure.


@functools.cache
def imports_of(file: str) -> list[Import]:
    """A file that cannot be read has none; running it reports why."""
    try:
        with open(file, "rb") as source:
            return list(_walk(ast.parse(source.read()), file, optional=False))
    except (OSError, SyntaxError, ValueError):
        return []


@contextlib.contextmanager
def recording() -> Iterator[list[Import]]:
    """Collect the import statements of the author's files that run during the block."""
    ran: list[Import] = []
    original = builtins.__import__

    def record(*args: Any, **kwargs: Any) -> Any:
        if is_users(frame := sys._getframe(1)):
            here = imports_of(frame.f_code.co_filename)
            ran.extend(found for found in here if found.line == frame.f_lineno)
        return original(*args, **kwargs)

    builtins.__import__ = record
    try:
        yield ran
    finally:
        builtins.__import__ = original


def all_imports(dag_file: str) -> Iterator[Import]:
    """Yield the imports of a DAG file, and of the modules beside it that those lead to."""
    files = [dag_file]
    for file in files:
        for found in imports_of(file):
            yield found
            files += [new for new in _local_files(found, dag_file) if new not in files]


def _local_files(found: Import, dag_file: str) -> Iterator[str]:
    path = found.file if found.level else dag_file
    for _ in range(found.level or 1):
        path = os.path.dirname(path)
    for part in filter(None, [*found.module.split("."), found.name]):
        path = os.path.join(path, part)
        yield from filter(os.path.isfile, (f"{path}.py", os.path.join(path, "__init__.py")))


def _walk(node: ast.AST, file: str, *, optional: bool) -> Iterator[Import]:
    if isinstance(node, ast.Import):
        yield from (
            Import(alias.name, None, 0, file, node.lineno, optional) for alias in node.names
        )
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield Import(node.module or "", alias.name, node.level, file, node.lineno, optional)
    elif not isinstance(node, ast.expr):
        only_for_types = isinstance(node, ast.If) and _mentions(node.test, {"TYPE_CHECKING"})
        guarded = isinstance(node, ast.Try) and any(
            handler.type and _mentions(handler.type, _CATCHES_IMPORT_ERROR)
            for handler in node.handlers
        )
        for field, children in ast.iter_fields(node):
            if isinstance(children, list) and not (only_for_types and field == "body"):
                for child in filter(lambda child: isinstance(child, ast.AST), children):
                    yield from _walk(
                        child, file, optional=optional or (guarded and field == "body")
                    )


def _mentions(expression: ast.expr, names: set[str]) -> bool:
    parts = expression.elts if isinstance(expression, ast.Tuple) else [expression]
    return any(getattr(part, "id", getattr(part, "attr", None)) in names for part in parts)
