"""Which cells a change to the definitions reaches."""

import pytest

from leoflow_compat.config.cell import every_cell
from leoflow_compat.config.project import Project
from leoflow_compat.results.inputs import Inputs


@pytest.fixture
def reached(sandbox):
    sandbox.copy("matrix.toml", "locks", "smoke")

    def inputs():
        project = Project(sandbox.root)
        digests = Inputs(project)
        cells = [cell for cell in every_cell(project) if cell.minor == "3.3"]
        return {(cell.provider, cell.lane.name): digests.from_sources(cell) for cell in cells}

    before = inputs()

    def providers(lane="locked"):
        after = inputs()
        return {key[0] for key in after if key[1] == lane and after[key] != before[key]}

    return providers


@pytest.mark.parametrize(
    ("name", "users"),
    [
        ("ssh.py", {"ssh", "sftp"}),
        ("api.py", {"slack", "databricks", "dbt-cloud"}),
        ("asyncssh.py", {"ssh", "sftp"}),
        ("new.py", set()),
    ],
)
def test_a_server_script_reaches_only_the_providers_that_use_it(sandbox, reached, name, users):
    with (sandbox.root / "smoke/_servers" / name).open("a") as script:
        script.write("# an edit\n")
    assert reached() == users


def test_a_build_reaches_the_cells_that_may_install_its_package(sandbox, reached):
    sandbox.replace("matrix.toml", "-std=c99", "-std=c11")
    assert reached() == {"mysql"}
    assert "mysql" in reached("latest")


def test_the_rate_that_is_asked_for_reaches_the_unit_tests_alone(sandbox, reached):
    sandbox.replace("matrix.toml", "percent = 98", "percent = 99")
    assert reached() == set()
    assert "redis" in reached("upstream")


def test_a_providers_own_rate_reaches_it_alone(sandbox, reached):
    sandbox.replace("matrix.toml", "percent_of = {", "percent_of = { redis = 50,")
    assert reached("upstream") == {"redis"}
