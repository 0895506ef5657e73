"""Splits cells into shards of about equal cost, the same way on every machine."""

from collections.abc import Sequence

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.matrix import Matrix

_COST_OF_A_PART = 25


def cost(matrix: Matrix, cell: Cell) -> int:
    return sum(
        _COST_OF_A_PART if part.part else part.lane.cost + len(part.services(matrix))
        for part in cell.parts(matrix)
    )


def split(matrix: Matrix, cells: Sequence[Cell], count: int) -> list[list[Cell]]:
    """The parts of a large suite may go to different shards."""
    cells = [part for cell in cells for part in cell.parts(matrix)]
    shards: list[list[Cell]] = [[] for _ in range(count)]
    loads = [0] * count
    for cell in sorted(cells, key=lambda cell: (-cost(matrix, cell), cell.name)):
        lightest = loads.index(min(loads))
        shards[lightest].append(cell)
        loads[lightest] += cost(matrix, cell)
    return shards
