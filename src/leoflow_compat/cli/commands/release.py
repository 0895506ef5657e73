"""`leoflow-compat release`."""

import argparse
import sys
from datetime import datetime, timezone

from leoflow_compat.cli.arguments import whole_number
from leoflow_compat.cli.output import update_tables
from leoflow_compat.cli.running import run_and_show
from leoflow_compat.config.cell import Cell, every_cell
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.results import support
from leoflow_compat.results.merge import Merger
from leoflow_compat.results.status import GREEN
from leoflow_compat.run.options import Options
from leoflow_compat.text import plural


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reference", action="store_true", help="compare every cell with real Airflow too"
    )
    parser.add_argument(
        "-j", "--jobs", type=whole_number(1000), help="cells at once; default: one a core"
    )
    parser.epilog = "It runs only the cells whose verdicts do not hold, so repeating it resumes."


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    if project.shim != project.root / "shim":
        raise CompatError("There is no shim/ here to release. Run this at the top of a clone.")
    update_tables(project)
    if cells := _unproven(project, Merger(project), needs_reference=arguments.reference):
        # Reuse keeps the finished parts of a large suite.
        options = Options(reuse=True, reference=arguments.reference, jobs=arguments.jobs)
        run_and_show(project, cells, options)
        update_tables(project)
    # The shim is read again, as it may have been edited during the run.
    merger = Merger(project)
    if left := _unproven(project, merger):
        print(
            f"No release: {plural(len(left), 'cell')} red or out of date, such as {left[0].name}. "
            "Mend each, or give it a known gap, and run this again.",
            file=sys.stderr,
        )
        return 1
    if not merger.release.is_made:
        merger.release.make(datetime.now(timezone.utc).date())
        update_tables(project)
    with Toolchain(project) as tools:
        for airflow in project.matrix.minors.values():
            print(tools.wheels.export(airflow, project.root / "dist").relative_to(project.root))
    print(f"This shim is release {merger.release.name}. Commit shim/releases.toml and the tables.")
    return 0


def _unproven(project: Project, merger: Merger, *, needs_reference: bool = False) -> list[Cell]:
    proven = {
        entry.cell
        for entry in merger.merge(support.published(project)).cells
        if entry.status in GREEN
        and not merger.why_not_current(entry)
        and (entry.reference or not needs_reference)
    }
    return [cell for cell in every_cell(project) if cell.name not in proven]
