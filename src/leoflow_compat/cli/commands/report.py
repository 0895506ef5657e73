"""`leoflow-compat report`."""

import argparse
import sys
from collections import defaultdict

from leoflow_compat.cli.output import update_tables
from leoflow_compat.config.project import Project
from leoflow_compat.results import support
from leoflow_compat.results.merge import Merger

_SHOWN_CELLS = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--check",
        action="store_true",
        help="write nothing, and fail if a table does not follow from the committed files",
    )
    parser.add_argument(
        "--current",
        action="store_true",
        help="as --check, and fail too unless every published verdict holds for this shim",
    )


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    status = update_tables(project, check=arguments.check or arguments.current)
    return max(status, _check_current(project)) if arguments.current else status


def _check_current(project: Project) -> int:
    merger = Merger(project)
    entries = merger.merge(support.published(project)).cells
    published = [entry for entry in entries if entry.was or entry.status != "not-run"]
    outdated: dict[str, list[str]] = defaultdict(list)
    for entry in published:
        if why := merger.why_not_current(entry):
            outdated[why].append(entry.cell)
    for why, cells in outdated.items():
        more = f" and {len(cells) - _SHOWN_CELLS} more" if cells[_SHOWN_CELLS:] else ""
        print(f"Cells that {why}: {', '.join(cells[:_SHOWN_CELLS])}{more}.", file=sys.stderr)
    if outdated or not published:
        problem = "Not every verdict holds" if published else "No verdict is published"
        print(
            f"{problem} for {merger.release.name}. "
            "Run `nox -s matrix -- CELLS`, or `nox -s release`.",
            file=sys.stderr,
        )
        return 1
    print(f"Every published verdict holds for {merger.release.name}.")
    return 0
