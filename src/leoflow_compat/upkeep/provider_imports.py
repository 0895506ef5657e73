"""The `airflow.*` names that a provider's file imports. The file is parsed, never imported."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

_VERSION_FLAG = re.compile(r"AIRFLOW_V_(\d+(?:_\d+)+)_PLUS")
_VERSION_TEST = re.compile(r"AIRFLOW_V_|airflow_?version|airflow\.__version__", re.IGNORECASE)
_CATCH_NAMES = {"ImportError", "AttributeError"}
_CATCH_MODULES = {"ModuleNotFoundError", *_CATCH_NAMES}
_CATCH_ALL = {"Exception", "BaseException"}


@dataclass(frozen=True)
class ImportedName:
    path: str
    """Dotted, as in airflow.sdk.BaseHook."""
    line: int
    is_module: bool = False
    attributes: tuple[str, ...] = ()
    """What is then looked up on it. These count only as far as they are looked up on modules."""


@dataclass(frozen=True)
class Alternatives:
    """One branch is enough. The first is the one that the provider prefers."""

    branches: Sequence[Sequence["Import"]]
    only_modules: bool = False
    """The later branches are tried if a module is missing, but not if a name in one is."""


Import = ImportedName | Alternatives


def read(tree: ast.Module, airflow: str) -> list[Import]:
    """What runs on that version of Airflow, in functions as well as at the top level."""
    return _Reader(tree, tuple(map(int, airflow.split(".")))).block(tree.body)


def names(imports: Iterable[Import]) -> Iterator[ImportedName]:
    for imported in imports:
        if isinstance(imported, ImportedName):
            yield imported
        else:
            yield from names(each for branch in imported.branches for each in branch)


def unmet(
    imports: Iterable[Import], missing_part: Callable[[ImportedName], ImportedName | None]
) -> list[ImportedName]:
    """`missing_part` gives the part of a name that is missing, if any is."""
    found: list[ImportedName] = []
    for imported in imports:
        if isinstance(imported, ImportedName):
            found += filter(None, [missing_part(imported)])
            continue
        first, *others = (unmet(branch, missing_part) for branch in imported.branches)
        if all(others):
            found += first
        elif imported.only_modules:
            found += [name for name in first[:1] if not name.is_module]
    return found


class _Reader:
    def __init__(self, tree: ast.Module, airflow: tuple[int, ...]) -> None:
        self._airflow = airflow
        self._bound: dict[str, str] = {}
        self._reassigned = {
            node.arg if isinstance(node, ast.arg) else node.id
            for node in ast.walk(tree)
            if isinstance(node, ast.arg)
            or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
        }

    def block(self, nodes: Iterable[ast.AST]) -> list[Import]:
        imports: list[Import] = []
        for node in nodes:
            imports += self._node(node)
            if isinstance(node, ast.If) and self._leaves([node]):
                break
        return imports

    def _node(self, node: ast.AST) -> list[Import]:
        match node:
            case ast.Import():
                return list(self._modules(node))
            case ast.ImportFrom(module=str(module), level=0) if _is_airflow(module):
                return list(self._members(node, module))
            case ast.Call(
                func=ast.Name("import_module") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(str(module)), *_],
            ) if _is_airflow(module):
                return [ImportedName(module, node.lineno, is_module=True)]
            case ast.Attribute(ctx=ast.Load()) if name := self._looked_up(node):
                return [name]
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                outer = dict(self._bound)
                imports = self.block([*node.decorator_list, node.args, *node.body])
                self._bound = outer
                return imports
            case ast.If():
                return self._if(node)
            case ast.Try():
                return self._try(node)
            case ast.With(items=[ast.withitem(ast.Call(func, caught))]) if (
                _words([func]) == {"suppress"} and _words(caught) & _CATCH_MODULES
            ):
                return [
                    Alternatives([self.block(node.body), []], not _words(caught) & _CATCH_NAMES)
                ]
        # Providers postpone their annotations, so these never run.
        hint = getattr(node, "annotation", None)
        return self.block(child for child in ast.iter_child_nodes(node) if child is not hint)

    def _modules(self, node: ast.Import) -> Iterator[ImportedName]:
        for alias in node.names:
            if _is_airflow(alias.name):
                self._bound[alias.asname or "airflow"] = alias.name if alias.asname else "airflow"
                yield ImportedName(alias.name, alias.lineno, is_module=True)

    def _members(self, node: ast.ImportFrom, module: str) -> Iterator[ImportedName]:
        for alias in node.names:
            if alias.name == "*":
                yield ImportedName(module, alias.lineno, is_module=True)
            else:
                self._bound[alias.asname or alias.name] = f"{module}.{alias.name}"
                yield ImportedName(f"{module}.{alias.name}", alias.lineno)

    def _looked_up(self, node: ast.expr) -> ImportedName | None:
        match node:
            case ast.Attribute(value, attribute) if owner := self._looked_up(value):
                return replace(owner, attributes=(*owner.attributes, attribute))
            case ast.Name(word) if word in self._bound and word not in self._reassigned:
                return ImportedName(self._bound[word], node.lineno)
        return None

    def _if(self, node: ast.If) -> list[Import]:
        holds = self._holds(node.test)
        if holds is not None:
            return self.block(node.body if holds else node.orelse)
        branches = self.block(node.body), self.block(node.orelse)
        if node.orelse and _VERSION_TEST.search(ast.unparse(node.test)):
            return [Alternatives(branches)]
        return [*self._node(node.test), *branches[0], *branches[1]]

    def _try(self, node: ast.Try) -> list[Import]:
        branches = [self.block([*node.body, *node.orelse])]
        preferred = dict(self._bound)
        caught: set[str] = set()
        for handler in node.handlers:
            kinds = _words([handler.type]) if handler.type else _CATCH_ALL
            imports = self.block(handler.body)
            is_meant = kinds & _CATCH_MODULES or (kinds & _CATCH_ALL and imports)
            if is_meant and not isinstance(handler.body[-1], ast.Raise):
                branches.append(imports)
                caught |= kinds
            elif not is_meant:
                branches[0] += imports
        self._bound |= preferred
        only_modules = not caught & (_CATCH_NAMES | _CATCH_ALL)
        return [Alternatives(branches, only_modules), *self.block(node.finalbody)]

    def _holds(self, test: ast.expr) -> bool | None:
        """A condition's value, where the version of Airflow decides it."""
        match test:
            case ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
                return False
            case ast.Name(word) | ast.Attribute(attr=word) if flag := _VERSION_FLAG.fullmatch(word):
                return self._airflow >= tuple(map(int, flag[1].split("_")))
            case ast.UnaryOp(ast.Not(), operand):
                return None if (value := self._holds(operand)) is None else not value
            case ast.BoolOp(operator, operands):
                values, deciding = set(map(self._holds, operands)), isinstance(operator, ast.Or)
                return deciding if deciding in values else None if None in values else not deciding
        return None

    def _leaves(self, block: Sequence[ast.stmt]) -> bool:
        """Whether what follows this block is dead on this version of Airflow."""
        last = block[-1] if block else None
        if isinstance(last, ast.If) and (holds := self._holds(last.test)) is not None:
            return self._leaves(last.body if holds else last.orelse)
        return isinstance(last, (ast.Return, ast.Raise))


def _is_airflow(module: str) -> bool:
    return module.partition(".")[0] == "airflow"


def _words(nodes: Iterable[ast.expr]) -> set[str]:
    """The last part of each name in these expressions."""
    return {word for node in nodes for word in re.findall(r"\w+\b(?!\.)", ast.unparse(node))}
