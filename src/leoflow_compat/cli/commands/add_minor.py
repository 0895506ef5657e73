"""`leoflow-compat add-minor`."""

import argparse
import re
from pathlib import Path

from leoflow_compat.cli.output import update_tables
from leoflow_compat.cli.running import run_and_show
from leoflow_compat.config.cell import every_cell
from leoflow_compat.config.lanes import LOCKED
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.run.options import Options
from leoflow_compat.upkeep import new_minor, transaction


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("minor", type=_minor, help="such as 3.4")
    parser.epilog = (
        "It then runs the first tier on that minor and updates the tables. "
        "A minor that matrix.toml has already moves to its newest patch."
    )


def main(arguments: argparse.Namespace) -> int:
    root, minor = Path.cwd(), arguments.minor
    if not (root / "matrix.toml").exists():
        raise CompatError(f"There is no matrix.toml in {root} to add a minor to.")
    before = Project(root)
    with Toolchain(before) as tools:
        release = new_minor.release_to_add(tools.uv, before.matrix, minor)
        print(
            f"Airflow {release.version}, as of {release.released:%Y-%m-%d %H:%M} UTC.", flush=True
        )
        files = new_minor.changed_files(before, release, tools.supervisor.scratch("draft"))
    with transaction.applied(files), Toolchain(project := Project(root)) as tools:
        print(tools.wheels.export(release, root / "dist").relative_to(root))
    for path, text in files.items():
        print(f"{'Removed' if text is None else 'Wrote'} {path.relative_to(root)}")

    tier = next(iter(project.matrix.tiers))
    cells = every_cell(project, [LOCKED])
    column = [cell for cell in cells if (cell.minor, cell.tier(project.matrix)) == (minor, tier)]
    status = run_and_show(project, column, Options(reuse=True)) if column else 0
    if not column:
        print(f"Nothing was run: the {tier} tier has no cell on {minor}. See [tiers].")
    update_tables(project)
    return status


def _minor(text: str) -> str:
    if not re.fullmatch(r"[1-9][0-9]{0,3}\.(0|[1-9][0-9]{0,3})", text):
        raise argparse.ArgumentTypeError(f"{text} must look like 3.4; the patch is looked up")
    if int(text.partition(".")[0]) < 3:
        raise argparse.ArgumentTypeError(f"the shim supplies Airflow 3 and later, not {text}")
    return text
