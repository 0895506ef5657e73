"""`leoflow-compat compare`."""

import argparse
from pathlib import Path

from leoflow_compat.cli.output import show_comparison
from leoflow_compat.errors import CompatError
from leoflow_compat.render.templating import render
from leoflow_compat.results.comparison import compare_runs
from leoflow_compat.results.store import ResultStore
from leoflow_compat.system.storage import write_atomically
from leoflow_compat.text import log_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", type=Path, help="a folder of results, such as reports/results")
    parser.add_argument("after", type=Path, help="the folder of the later run")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the changes as JSON")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="write them as Markdown")
    parser.epilog = "Exits with 1 if a cell that was not red is red or has no result."


def main(arguments: argparse.Namespace) -> int:
    comparison = compare_runs(_run_in(arguments.before), _run_in(arguments.after))
    show_comparison(comparison)
    if arguments.json:
        comparison.save(arguments.json)
    if arguments.markdown:
        write_atomically(arguments.markdown, render("comparison.md.j2", comparison=comparison))
    return any(change.is_regression for change in comparison.changes)


def _run_in(folder: Path) -> ResultStore:
    if not folder.is_dir():
        raise CompatError(f"{folder} is not a folder. Name one that holds results.")
    run = ResultStore(folder)
    if all(map(run.problem, run.cells())):
        why = "".join(f" {log_line(problem)}" for problem in list(run.problems().values())[:1])
        raise CompatError(f"{folder} holds no result.{why} A run leaves them in reports/results.")
    return run
