from types import SimpleNamespace

import tomli
from sandbox import REPOSITORY

from leoflow_compat.config import grid
from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select

REAL = Project(REPOSITORY)


def names(*words):
    return [cell.name for cell in select(REAL, words)]


def test_minors_sort_as_numbers():
    releases = dict.fromkeys(["3.10", "3.9", "3.2"], SimpleNamespace(leoflow=[]))
    assert grid.expand(["newest", "3.2"], releases) == ["3.2", "3.10"]


def test_leoflow_means_the_minors_that_its_releases_use():
    uses = {"3.1": [], "3.3": ["0.5"], "3.2": ["0.4"], "3.4": []}
    releases = {minor: SimpleNamespace(leoflow=used) for minor, used in uses.items()}
    assert grid.expand(["leoflow"], releases) == ["3.2", "3.3"]


def test_every_tier_and_the_sweep_cover_the_minors_of_leoflow_and_the_newest():
    matrix = REAL.matrix
    due = {minor for minor, release in matrix.minors.items() if release.leoflow}
    due.add(list(matrix.minors)[-1])
    for word in [*matrix.tiers, "sweep"]:
        assert due <= {cell.minor for cell in select(REAL, [word])}, word


def test_nox_and_the_harness_name_the_same_cells():
    raw = tomli.loads((REPOSITORY / "matrix.toml").read_text())
    assert [name for name, _ in grid.cells(raw)] == names("all")
