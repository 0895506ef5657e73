"""Compiles chosen modules with the body of each public method inside a `with` statement.

Unlike a wrapper, that leaves a method's signature, source, line numbers and stack as they were, so
mocks, `inspect` and pickle see no difference. Unlike a trace function, it slows no other code.
"""

import ast
import builtins
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source, source_hash
from pathlib import Path
from types import CodeType
from typing import Any

_PROBE = "__leoflow_probe__"
_ACCESSORS = ("property", ".setter", ".deleter")
_VERSION = source_hash(Path(__file__).read_bytes()).hex()


def install(
    is_chosen: Callable[[str], bool], probe: Callable[[Any, str], AbstractContextManager[None]]
) -> None:
    """`probe` gets the instance and the name of the method, which may also be `__init__`."""
    plain = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        return plain(_Loader(loader.name, loader.path) if is_chosen(name) else loader, name)

    setattr(builtins, _PROBE, probe)
    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


class _Loader(SourceFileLoader):
    """Its bytecode has a name of its own, so that no other process ever loads it."""

    def source_to_code(self, data: bytes, path: str, *_: Any, **__: Any) -> CodeType:  # type: ignore[override]
        tree = ast.parse(decode_source(data), path)
        _add_probes(tree.body)
        return compile(tree, path, "exec", dont_inherit=True)

    def get_data(self, path: str) -> bytes:
        return super().get_data(_own(path))

    def set_data(self, path: str, data: Any, **options: Any) -> None:
        super().set_data(_own(path), data, **options)


def _own(path: str) -> str:
    folder, name = os.path.split(path)
    return f"{folder}/{name.replace('.', f'.{_VERSION}.', 1)}" if name.endswith(".pyc") else path


def _add_probes(statements: list[ast.stmt]) -> None:
    for node in statements:
        if isinstance(node, ast.ClassDef | ast.If | ast.Try):
            _add_probes([*node.body, *getattr(node, "orelse", ())])
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and _is_probed(node):
            start = 0 if ast.get_docstring(node) is None else 1
            if body := node.body[start:]:
                arguments = [ast.Name("self", ast.Load()), ast.Constant(node.name)]
                call = ast.Call(ast.Name(_PROBE, ast.Load()), arguments, [])
                statement = ast.With([ast.withitem(call)], [])
                # Before it has a body, so that only the new nodes are visited.
                ast.fix_missing_locations(ast.copy_location(statement, body[0]))
                statement.body, node.body[start:] = body, [statement]


def _is_probed(node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    parameters = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
    return (
        parameters[:1] == ["self"]
        and (node.name == "__init__" or not node.name.startswith("_"))
        and not any(ast.unparse(each).endswith(_ACCESSORS) for each in node.decorator_list)
    )
