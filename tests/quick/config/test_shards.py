import pytest
from sandbox import REPOSITORY

from leoflow_compat.config import shards
from leoflow_compat.config.cell import every_cell
from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select

REAL = Project(REPOSITORY)


@pytest.mark.parametrize("count", [1, 3, 7])
def test_shards_hold_each_cell_once_and_are_balanced(count):
    cells = every_cell(REAL)
    parts = shards.split(REAL.matrix, cells, count)
    expected = [part.name for cell in cells for part in cell.parts(REAL.matrix)]
    assert sorted(cell.name for part in parts for cell in part) == sorted(expected)
    loads = [sum(shards.cost(REAL.matrix, cell) for cell in part) for part in parts]
    assert max(loads) - min(loads) <= 2


def test_the_parts_of_a_large_suite_go_to_different_shards():
    [cell] = select(REAL, ["google-3.3-upstream"])
    names = [[part.name for part in shard] for shard in shards.split(REAL.matrix, [cell], 4)]
    assert names == [[f"google-3.3-upstream.{number}"] for number in (1, 2, 3, 4)]
    assert [part.name for part in select(REAL, names[1])] == names[1]
