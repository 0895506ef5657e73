"""Finds the provider classes that a DAG's files name, and the evidence for each."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from leoflow_compat.config.lanes import Evidence
from leoflow_compat.dag.report import ClassReport, ModuleImport

_CLASS_NAME = re.compile(r"[A-Z]\w*(Hook|Operator|Sensor)(Async)?")


def find(imports: Sequence[ModuleImport], levels: Mapping[str, Evidence]) -> list[ClassReport]:
    """`imports` are those of one provider, and `levels` has its classes by their paths."""
    found: dict[str, ClassReport] = {}
    files = {file: _nodes(file) for file in {place["file"] for place in imports}}
    for place in imports:
        for path in _paths(place, files[place["file"]], levels):
            module, _, name = path.rpartition(".")
            use: ClassReport = {**place, "module": module, "name": name, "level": levels.get(path)}
            found.setdefault(path, use)
    return list(found.values())


def _paths(
    place: ModuleImport, nodes: list[ast.AST], levels: Mapping[str, Evidence]
) -> Iterator[str]:
    module, names = place["module"], []
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.lineno == place["line"]:
            names += [each.name for each in node.names if node.module == module]
    # One that looks like a class and has no evidence must not go unmentioned.
    for name in names:
        if f"{module}.{name}" in levels or _CLASS_NAME.fullmatch(name):
            yield f"{module}.{name}"
    # With a module, a package or all of a module's names imported, their use tells which class.
    starts = tuple(f"{module}." if name == "*" else f"{module}.{name}." for name in names or ["*"])
    words = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    words |= {node.id for node in nodes if isinstance(node, ast.Name) and "*" in names}
    yield from (
        path for path in levels if path.startswith(starts) and path.rpartition(".")[2] in words
    )


def _nodes(file: str) -> list[ast.AST]:
    """A file that cannot be parsed is a problem that the parser reports."""
    try:
        return list(ast.walk(ast.parse(Path(file).read_bytes())))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return []
