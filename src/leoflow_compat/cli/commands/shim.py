"""`leoflow-compat shim`."""

import argparse

from leoflow_compat.config.project import Project
from leoflow_compat.packages.toolchain import Toolchain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("minors", nargs="*", help="default: every minor")


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    releases = list(map(project.matrix.release, arguments.minors or project.matrix.minors))
    with Toolchain(project) as tools:
        for release in releases:
            print(tools.wheels.export(release, project.root / "dist").relative_to(project.root))
    return 0
