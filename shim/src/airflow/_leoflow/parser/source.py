"""Finds the imports in a DAG's files without running them, so those in task bodies too."""

import ast
import builtins
import contextlib
import functools
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from airflow._leoflow.refusal import Location, is_users

_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}
_ANY_ERROR = {"Exception", "BaseException"}
_ABOUT_THE_MACHINE = {"version_info", "platform"}


class Function(NamedTuple):
    name: str
    line: int  # That of its first decorator, as in its code object.
    decorated: bool


class Import(NamedTuple):
    module: str = ""
    name: str | None = None  # The x of `from module import x`.
    level: int = 0
    file: str = ""
    line: int = 0
    optional: bool = False  # The file handles its failure.
    conditional: bool = False  # Only running the code around it tells whether it runs.
    functions: tuple[Function, ...] = ()  # Those around it, outermost first.
    fallback_for: tuple["Import", ...] = ()  # It runs only if one of these fails.

    @property
    def path(self) -> str:
        return f"{self.module}.{self.name}" if self.name not in (None, "*") else self.module

    @property
    def location(self) -> Location:
        return Location(self.file, self.line)


@functools.cache
def imports_of(file: str) -> list[Import]:
    return list(_walk(_tree(file).body, Import(file=file)))


def names_in(files: Iterable[str]) -> set[str]:
    """Return every word by which these files could mean a function."""
    nodes = (node for file in files for node in ast.walk(_tree(file)))
    return {word for node in nodes for word in _words(node)}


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


def local_files(found: Import, folders: Iterable[str]) -> Iterator[str]:
    """Yield the author's files that an import runs. `folders` are theirs on the module path."""
    if found.level:
        folders = [os.path.normpath(os.path.join(found.file, *[".."] * found.level))]
    for path in folders:
        for part in filter(None, found.path.split(".")):
            path = os.path.join(path, part)
            yield from filter(os.path.isfile, (f"{path}.py", os.path.join(path, "__init__.py")))


def all_imports(files: Iterable[str], folders: list[str]) -> Iterator[Import]:
    """Yield the imports of these files, and of the author's modules that those lead to."""
    queue = list(dict.fromkeys(files))
    for file in queue:
        for found in imports_of(file):
            yield found
            queue += [new for new in local_files(found, folders) if new not in queue]


@functools.cache
def _tree(file: str) -> ast.Module:
    """A file that cannot be read is empty; running it reports why."""
    try:
        with open(file, "rb") as source:
            return ast.parse(source.read())
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def _walk(nodes: Iterable[ast.AST], around: Import) -> Iterator[Import]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (around._replace(module=a.name, line=node.lineno) for a in node.names)
        elif isinstance(node, ast.ImportFrom):
            statement = around._replace(module=node.module or "", level=node.level)
            yield from (statement._replace(name=a.name, line=node.lineno) for a in node.names)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _walk(node.body, _inside_function(node, around))
        elif isinstance(node, ast.If):
            words = _words_in(node.test)
            depends = not around.functions or bool(words & _ABOUT_THE_MACHINE)
            branches = node.orelse if _is_for_types(node.test) else node.body + node.orelse
            yield from _walk(branches, around._replace(conditional=around.conditional or depends))
        elif isinstance(node, ast.Try):
            yield from _walk_try(node, around)
        elif isinstance(node, ast.With):
            words = _words_in(*node.items)
            guarded = "suppress" in words and bool(words & (_IMPORT_ERRORS | _ANY_ERROR))
            yield from _walk(node.body, around._replace(optional=around.optional or guarded))
        elif not isinstance(node, ast.expr):
            yield from _walk(ast.iter_child_nodes(node), around)


def _inside_function(node: ast.FunctionDef | ast.AsyncFunctionDef, around: Import) -> Import:
    first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
    function = Function(node.name, first, bool(node.decorator_list))
    moves_path = any(
        isinstance(each, ast.Attribute) and _words_in(each) == {"sys", "path"}
        for each in ast.walk(node)
    )
    return Import(file=around.file, conditional=moves_path, functions=(*around.functions, function))


def _walk_try(node: ast.Try, around: Import) -> Iterator[Import]:
    only_imports = all(isinstance(s, ast.Import | ast.ImportFrom | ast.Assign) for s in node.body)
    catching = _IMPORT_ERRORS | _ANY_ERROR if only_imports else _IMPORT_ERRORS
    guards = [h for h in node.handlers if (_words_in(h.type) if h.type else _ANY_ERROR) & catching]
    handled = bool(guards) and not isinstance(guards[0].body[-1], ast.Raise)
    tried = tuple(_walk(node.body, around._replace(optional=around.optional or handled)))
    yield from tried
    at_top = around._replace(conditional=around.conditional or not around.functions)
    for handler in node.handlers:
        fallback = at_top._replace(fallback_for=tried) if handler in guards else at_top
        yield from _walk(handler.body, fallback)
    yield from _walk(node.orelse, at_top._replace(optional=around.optional or handled))
    yield from _walk(node.finalbody, around)


def _is_for_types(test: ast.expr) -> bool:
    return _words(test) == ["TYPE_CHECKING"]


def _words_in(*nodes: ast.AST) -> set[str]:
    return {word for node in nodes for part in ast.walk(node) for word in _words(part)}


def _words(node: ast.AST) -> list[str]:
    fields = {ast.Name: "id", ast.Attribute: "attr", ast.alias: "name", ast.Constant: "value"}
    word = getattr(node, fields.get(type(node), ""), None)
    return [word] if isinstance(word, str) else []
