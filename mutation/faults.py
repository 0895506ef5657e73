"""The faults that can be planted in the shim. Cosmic Ray finds and writes them."""

import ast
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import parso
from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.operator import Operator

Position = tuple[int, int]


class ReplaceString(Operator):  # type: ignore[misc]
    """Changes a key, a name or a setting. A text with spaces is taken for a message."""

    def mutation_positions(self, node: Any) -> Iterator[tuple[Position, Position]]:
        if node.type == "string" and " " not in node.value and node.parent.type != "simple_stmt":
            yield node.start_pos, node.end_pos

    def mutate(self, node: Any, index: int) -> Any:
        closing = len(node.value) - (3 if node.value.endswith(node.value[-1] * 3) else 1)
        node.value = f"{node.value[:closing]}X{node.value[closing:]}"
        return node

    @classmethod
    def examples(cls) -> tuple[()]:
        return ()


def _operators() -> dict[str, Any]:
    classes = {name: plugins.get_operator(name) for name in sorted(plugins.operator_names())}
    own = {name: each() for name, each in classes.items() if not each.arguments()}
    return own | {"ReplaceString": ReplaceString()}


OPERATORS = _operators()


@dataclass(frozen=True)
class Fault:
    file: str
    line: int
    operator: str
    occurrence: int

    def planted_in(self, source: str) -> str:
        return str(mutate_code(source, OPERATORS[self.operator], self.occurrence))


def places(sources: Mapping[str, str]) -> list[list[Fault]]:
    """The faults of each place. One `+` has eleven, which must not outweigh a constant's one."""
    found: dict[tuple[str, Position, Position], list[Fault]] = defaultdict(list)
    for file, source in sources.items():
        nodes, hints = list(ast_nodes(parso.parse(source))), list(_hints(ast.parse(source)))
        for name, operator in OPERATORS.items():
            spans = (span for node in nodes for span in operator.mutation_positions(node))
            for occurrence, (start, end) in enumerate(spans):
                if not any(first <= start < last for first, last in hints):
                    found[file, start, end].append(Fault(file, start[0], name, occurrence))
    return [found[place] for place in sorted(found)]


def sample(population: list[list[Fault]], size: int, seed: int) -> list[Fault]:
    chance = random.Random(seed)
    return [chance.choice(place) for place in chance.sample(population, min(size, len(population)))]


def _hints(tree: ast.Module) -> Iterator[tuple[Position, Position]]:
    """Type hints are mypy's to check, and a fault in one changes no behaviour."""
    for node in ast.walk(tree):
        hint = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("TypeVar", "ParamSpec"):
            hint = node
        if hint:
            yield (hint.lineno, hint.col_offset), (hint.end_lineno or 0, hint.end_col_offset or 0)
