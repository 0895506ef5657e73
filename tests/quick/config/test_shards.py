import pytest
from sandbox import REPOSITORY

from leoflow_compat.config import shards
from leoflow_compat.config.cell import every_cell
from leoflow_compat.config.project import Project

REAL = Project(REPOSITORY)


@pytest.mark.parametrize("count", [1, 3, 7])
def test_shards_hold_each_cell_once_and_are_balanced(count):
    cells = every_cell(REAL)
    parts = shards.split(REAL.matrix, cells, count)
    assert sorted(cell.name for part in parts for cell in part) == sorted(c.name for c in cells)
    loads = [sum(shards.cost(REAL.matrix, cell) for cell in part) for part in parts]
    assert max(loads) - min(loads) <= 2
