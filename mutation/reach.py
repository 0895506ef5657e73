"""Which tests run each statement of the shim.

Many tests start a Python that has no site-packages, where coverage.py cannot follow. So the
statements of a copy of the shim report themselves.
"""

import ast
import functools
from collections import defaultdict
from pathlib import Path

# It keeps no file open, as tests count the descriptors of the shim's processes. It goes past
# the methods of os.environ, which the parser replaces with functions that have probes themselves.
# A process with an environment of its own, as the filter has, counts for the test that started it.
_PROBE = """
with __import__("io").open({running!r}, "rb") as __running__:
    __running__ = __running__.read()

def __reached__(line, seen=set(), os=__import__("os"), starter=__running__):
    test = os.environ._data.get(b"PYTEST_CURRENT_TEST", starter)
    if test and (test, line) not in seen:
        seen.add((test, line))
        try:
            log = os.open({log!r}, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
            os.write(log, f"{file}\\t{{line}}\\t".encode() + test + b"\\n")
            os.close(log)
        except OSError:
            pass
"""


@functools.cache
def with_probes(source: str, file: str, log: Path, running: Path) -> str:
    """`running` is a file that names the current test, as PYTEST_CURRENT_TEST does."""
    tree = ast.parse(source)
    unprobed = {part for node in ast.walk(tree) if _is_finalizer(node) for part in ast.walk(node)}
    for node in [node for node in ast.walk(tree) if node not in unprobed]:
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            # The bodies of enumerations and named tuples take no other names.
            if isinstance(block, list) and not isinstance(node, ast.ClassDef):
                block[:] = [each for statement in block for each in _probed(statement)]
    return _PROBE.format(log=str(log), running=str(running), file=file) + ast.unparse(tree)


def _is_finalizer(node: ast.AST) -> bool:
    """It may run after its module has been emptied, where a probe would break it."""
    return isinstance(node, ast.FunctionDef) and node.name == "__del__"


def _probed(statement: ast.stmt) -> list[ast.stmt]:
    return [*ast.parse(f"__reached__({statement.lineno})").body, statement]


def statement_at(source: str, line: int) -> tuple[int, range | None]:
    """The line of the probe before `line`, and if that only defines things, the lines to go by."""
    probe, scope = 0, None
    pending: list[tuple[ast.AST, bool]] = [(ast.parse(source), False)]
    for node, in_function in pending:
        for child in ast.iter_child_nodes(node):
            first = min(
                getattr(n, "lineno", 0) for n in [child, *getattr(child, "decorator_list", ())]
            )
            last = getattr(child, "end_lineno", line)
            if first <= line <= last:
                inside = in_function or isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
                inside = inside and not _is_finalizer(node)
                pending.append((child, inside))
                if isinstance(child, ast.stmt):
                    probe = probe if isinstance(node, ast.ClassDef) else child.lineno
                    is_function = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
                    body = range(first + 1, last + 1) if is_function else whole(source)
                    scope = None if inside else body
    return probe, scope


def whole(source: str) -> range:
    return range(1, source.count("\n") + 2)


def read(log: Path) -> dict[str, dict[str, list[int]]]:
    """By test and by file, the lines that were reached."""
    found: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for entry in set(log.read_text("utf-8").splitlines()):
        file, line, test = entry.split("\t", 2)
        found[test.rpartition(" (")[0]][file].append(int(line))
    return found


def function_lines(source: str) -> set[int]:
    """The lines that importing the file does not run."""
    functions = (
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    )
    return {n for each in functions for n in range(each.lineno + 1, (each.end_lineno or 0) + 1)}
