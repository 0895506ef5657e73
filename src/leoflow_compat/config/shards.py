"""Splits cells into shards of about equal cost, the same way on every machine."""

from collections.abc import Sequence

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.matrix import Matrix


def cost(matrix: Matrix, cell: Cell) -> int:
    return cell.lane.cost + len(cell.services(matrix))


def split(matrix: Matrix, cells: Sequence[Cell], count: int) -> list[list[Cell]]:
    shards: list[list[Cell]] = [[] for _ in range(count)]
    loads = [0] * count
    for cell in sorted(cells, key=lambda cell: (-cost(matrix, cell), cell.name)):
        lightest = loads.index(min(loads))
        shards[lightest].append(cell)
        loads[lightest] += cost(matrix, cell)
    return shards
