"""`leoflow-compat run`."""

import argparse

from leoflow_compat.cli.arguments import add_selection
from leoflow_compat.cli.running import run_and_show, selected
from leoflow_compat.config.project import Project
from leoflow_compat.run.options import Options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    parser.set_defaults(pytest_args=[])
    parser.epilog = (
        "Arguments after -- go to pytest; such a run leaves the cell's result as it was."
    )


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    options = Options(
        fresh=arguments.fresh,
        reference=arguments.reference,
        pytest_args=arguments.pytest_args,
        jobs=arguments.jobs,
    )
    return run_and_show(project, selected(project, arguments), options)
