"""`leoflow-compat nightly STEP`: the logic of the nightly workflow, a step at a time."""

import argparse
import json
import os
from collections.abc import Callable

from leoflow_compat.cli.output import show_comparison
from leoflow_compat.cli.running import run_and_show
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.nightly import summary
from leoflow_compat.nightly.folder import MAX_SHARDS, NightlyFolder
from leoflow_compat.nightly.github import GitHub
from leoflow_compat.nightly.issue import update_issue
from leoflow_compat.nightly.restore import restore_history
from leoflow_compat.run.options import Options
from leoflow_compat.text import log_line

Step = Callable[[Project, NightlyFolder, argparse.Namespace], int]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(title="steps, in order", metavar="STEP", required=True)

    def add(step: Step, summary: str) -> argparse.ArgumentParser:
        own = steps.add_parser(step.__name__, help=summary)
        own.set_defaults(step=step)
        return own

    own = add(plan, "start a run: split the selection into shards")
    own.add_argument("selection", nargs="*", help="as for `run`; default: every cell of every lane")
    own.add_argument("--shards", type=int, metavar="N", help="default: by the cells' cost")
    own = add(shard, "run the cells of one shard, afresh")
    own.add_argument("number", type=int, help="from 1")
    own.add_argument("--reference", action="store_true", help="run on real Airflow too")
    own = add(restore, "download the last nightly's history from GitHub")
    own.add_argument("--start-over", action="store_true", help="go on if it is gone or damaged")
    add(report, "merge the shards, compare, and write the summary, the history and the site")
    add(check, "fail if a cell of this run is red or was not run")
    add(issue, "open, update or close the tracking issue on GitHub")


def main(arguments: argparse.Namespace) -> int:
    step: Step = arguments.step
    project = Project.here()
    try:
        return step(project, NightlyFolder(project), arguments)
    except CompatError as error:
        # The message may quote the selection or an artifact, and Actions reads the log.
        raise type(error)(log_line(str(error))) from None


def plan(project: Project, nightly: NightlyFolder, arguments: argparse.Namespace) -> int:
    if arguments.shards is not None and not 1 <= arguments.shards <= MAX_SHARDS:
        raise CompatError(f"--shards must be from 1 to {MAX_SHARDS}, Actions' limit.")
    # The workflow passes what was typed into its form as one argument.
    words = " ".join(arguments.selection).replace(",", " ").split()
    shards = nightly.begin(words, arguments.shards).shards
    for number, cells in enumerate(shards, 1):
        print(f"Shard {number}: {' '.join(cells)}")
    _tell_actions("GITHUB_OUTPUT", f"shards={json.dumps(list(range(1, len(shards) + 1)))}\n")
    return 0


def shard(project: Project, nightly: NightlyFolder, arguments: argparse.Namespace) -> int:
    shards = nightly.plan().shards
    if not 1 <= arguments.number <= len(shards):
        raise CompatError(f"The plan has shards 1 to {len(shards)}, not {arguments.number}.")
    cells = nightly.cells([shards[arguments.number - 1]])
    options = Options(fresh=True, reference=arguments.reference)
    return run_and_show(project, cells, options, nightly.results)


def restore(project: Project, nightly: NightlyFolder, arguments: argparse.Namespace) -> int:
    print(log_line(restore_history(GitHub(), nightly, start_over=arguments.start_over)))
    return 0


def report(project: Project, nightly: NightlyFolder, arguments: argparse.Namespace) -> int:
    parts = [os.environ.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY", "RUN_ID")]
    run_url = "{}/{}/actions/runs/{}".format(*parts) if all(parts) else ""
    comparison, text = summary.report(project, nightly, run_url)
    show_comparison(comparison)
    _tell_actions("GITHUB_STEP_SUMMARY", text)
    print(f"Wrote site/ and {nightly.out.relative_to(project.root)}/.")
    return 0


def check(project: Project, nightly: NightlyFolder, arguments: argparse.Namespace) -> int:
    failures = [log_line(failure) for failure in nightly.outcome().failures]
    for line in failures:
        is_on_actions = os.environ.get("GITHUB_ACTIONS") == "true"
        print(f"::error::{line.replace('%', '%25')}" if is_on_actions else f"- {line}")
    print(f"Cells that are red or not run: {len(failures)}.")
    return bool(failures)


def issue(project: Project, nightly: NightlyFolder, arguments: argparse.Namespace) -> int:
    print(update_issue(GitHub(), nightly.outcome()))
    return 0


def _tell_actions(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8") as file:
            file.write(text)
