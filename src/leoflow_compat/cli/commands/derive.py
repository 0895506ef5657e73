"""`leoflow-compat derive`."""

import argparse

from leoflow_compat.config import grid
from leoflow_compat.config.project import Project
from leoflow_compat.dag import derivation
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.system.storage import write_atomically

_PACKAGES = "src/leoflow_compat/dag/data/airflow_packages.txt"
_NAMES = "shim/src/airflow/_leoflow/airflow_names.txt"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Run it in a checkout after adding a minor. It installs real Airflow."


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    if not (project.root / _PACKAGES).exists():
        raise CompatError("Run this at the top of a checkout of leoflow-compat.")
    matrix = project.matrix
    with Toolchain(project) as tools:
        *older, newest = grid.in_order(matrix.minors)
        # No task ever ran on a minor that no release of Leoflow had.
        minors = [*(minor for minor in older if matrix.minors[minor].leoflow), newest]
        venvs = [derivation.install(tools.uv, matrix.minors[minor]) for minor in minors]
        shim, limit = project.shim / "src", matrix.limits.install
        tables = {
            _PACKAGES: derivation.packages_table(venvs),
            _NAMES: derivation.names_table(tools.supervisor, venvs[-1], shim, limit),
        }
    for path, text in tables.items():
        write_atomically(project.root / path, text)
        print(f"Wrote {path}")
    return 0
