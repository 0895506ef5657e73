"""`leoflow-compat site`."""

import argparse
from pathlib import Path

from leoflow_compat.cli.output import warn_unreadable
from leoflow_compat.config.project import Project
from leoflow_compat.nightly import verdicts
from leoflow_compat.nightly.folder import NightlyFolder
from leoflow_compat.render.site import pages
from leoflow_compat.results import history
from leoflow_compat.results.history import History
from leoflow_compat.results.merge import Merger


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
    parser.add_argument(
        "--repository",
        metavar="URL",
        help="where readers get the command and the manual; default: the one that Actions runs",
    )


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    folder = arguments.history.parent if arguments.history else NightlyFolder(project).history
    past = History.load(arguments.history) if arguments.history else history.load(folder)
    merger, results = Merger(project), verdicts.LatestResults(project.results, folder, past)
    record = merger.merge(verdicts.known(project, merger, folder, past), results)
    record = verdicts.with_lost_cells(record, past, results)
    problems = results.problems()
    pages.build(project, arguments.output, record, results, past, problems, arguments.repository)
    warn_unreadable(problems.values())
    print(f"Built {arguments.output / 'index.html'}.")
    return 0
