"""Runs cells and shows them in the terminal, for every command that does."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from leoflow_compat.config import shards
from leoflow_compat.config.cell import Cell
from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select
from leoflow_compat.render.terminal import Terminal
from leoflow_compat.results.store import ResultStore
from leoflow_compat.run import engine
from leoflow_compat.run.options import Options


def selected(project: Project, arguments: argparse.Namespace) -> list[Cell]:
    cells = select(project, arguments.selection)
    if arguments.shard:
        part, count = arguments.shard
        return shards.split(project.matrix, cells, count)[part - 1]
    return cells


def run_and_show(
    project: Project, cells: Sequence[Cell], options: Options, results: Path | None = None
) -> int:
    """The exit status. `results` is the folder for them, if it is not the project's own."""

    def repeat(name: str) -> list[str]:
        cell = next(cell for cell in cells if cell.name == name)
        if cell.requirement:
            return ["leoflow-compat", "sweep", cell.requirement, "--airflow", cell.minor]
        front = "nox -s" if "LEOFLOW_COMPAT_PARENT" in os.environ else "leoflow-compat run"
        for_pytest = ["--", *options.pytest_args] if options.pytest_args else []
        return [*front.split(), name, *for_pytest]

    terminal = Terminal(repeat)
    with terminal.progress(sum(len(cell.parts(project.matrix)) for cell in cells)) as show:
        found = engine.run(project, cells, options, ResultStore(results or project.results), show)
    terminal.conclude(found)
    return int(any(result.is_red for result in found))
