"""`leoflow-compat sweep`: the imports alone, for a provider from anywhere."""

import argparse
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from leoflow_compat.cli.running import run_and_show
from leoflow_compat.config import grid
from leoflow_compat.config.cell import Cell
from leoflow_compat.config.lanes import OUTSIDE_SWEEP
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.packages import index
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.run.options import Options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("requirement", help="as pip takes it, or a wheel, an sdist or a folder")
    parser.add_argument("--airflow", action="append", metavar="MINOR", help="default: the newest")
    parser.epilog = "This runs the provider's code. `matrix sweep` covers the official providers."


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    minors = arguments.airflow or list(project.matrix.minors)[-1:]
    releases = {minor: project.matrix.release(minor) for minor in minors}
    requirement = _named(project, arguments.requirement)
    name = canonicalize_name(requirement.name)
    cells = [
        Cell(name, releases[minor], OUTSIDE_SWEEP, str(requirement))
        for minor in grid.in_order(releases)
    ]
    return run_and_show(project, cells, Options())


def _named(project: Project, text: str) -> Requirement:
    is_path = "/" in text or text.endswith((".", ".whl", ".tar.gz"))
    if is_path and Path(text).exists():
        text = Path(text).resolve().as_uri()
    elif is_path and "://" not in text:
        raise CompatError(f"{text}: no such file or folder.")
    try:
        return Requirement(text)
    except InvalidRequirement as error:
        if "://" not in text or len(text.split()) > 1:
            raise CompatError(f"Not a requirement: {error}") from None
    with Toolchain(project) as tools:
        [name] = index.resolve(tools.uv, [text], doing=f"read {text}", dependencies=False)
    return Requirement(f"{name} @ {text}")
