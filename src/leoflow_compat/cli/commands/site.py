"""`leoflow-compat site`."""

import argparse
from pathlib import Path

from leoflow_compat.cli.output import warn_unreadable
from leoflow_compat.config.project import Project
from leoflow_compat.nightly.folder import NightlyFolder
from leoflow_compat.render import site
from leoflow_compat.results import history, support
from leoflow_compat.results.history import History
from leoflow_compat.results.store import ResultStore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output", type=Path, default=Path("site"), metavar="FOLDER", help="default: site"
    )
    parser.add_argument(
        "--history",
        type=Path,
        metavar="FILE",
        help="a nightly's history.json; default: that of the last nightly run in this folder",
    )


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    if arguments.history:
        past = History.load(arguments.history)
    else:
        past = history.load(NightlyFolder(project).history)
    results = ResultStore(project.results)
    record = support.merge(project, results, support.published(project))
    site.build(project, arguments.output, record, results, past, results.problems())
    warn_unreadable(results.problems().values())
    print(f"Built {arguments.output / 'index.html'}.")
    return 0
