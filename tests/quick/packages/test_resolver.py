import re

from sandbox import REPOSITORY

from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select
from leoflow_compat.packages.lockfile import SHIM
from leoflow_compat.packages.toolchain import Toolchain


def test_every_cell_has_a_current_lock_of_plain_pins_and_no_lock_is_left_over():
    project = Project(REPOSITORY)
    cells = select(project, ["all"])
    with Toolchain(project) as tools:
        for cell in cells:
            found = tools.resolver.for_cell(cell)
            assert cell.distribution(project.matrix) in {*found.user, SHIM}
            assert "pytest" in found.tests
            assert not {"apache-airflow-core", "testcontainers", "nox"} & set(found.pins)
    paths = set((REPOSITORY / "locks").glob("*/*"))
    assert paths == {REPOSITORY / cell.lockfile for cell in cells}
    for path in paths:
        assert all(re.fullmatch(r"|#.*|\S+==\S+", line) for line in path.read_text().splitlines())
