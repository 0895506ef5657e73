import tomli
from sandbox import REPOSITORY

from leoflow_compat.config import grid
from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select

REAL = Project(REPOSITORY)


def names(*words):
    return [cell.name for cell in select(REAL, words)]


def test_minors_sort_as_numbers():
    assert grid.expand(["newest", "3.2"], ["3.10", "3.9", "3.2"]) == ["3.2", "3.10"]


def test_nox_and_the_harness_name_the_same_cells():
    raw = tomli.loads((REPOSITORY / "matrix.toml").read_text())
    assert [name for name, _ in grid.cells(raw)] == names("all")
