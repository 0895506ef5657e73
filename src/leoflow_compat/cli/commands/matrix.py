"""`leoflow-compat matrix`."""

import argparse

from leoflow_compat.cli.arguments import add_selection
from leoflow_compat.cli.output import update_tables
from leoflow_compat.cli.running import run_and_show, selected
from leoflow_compat.config.project import Project
from leoflow_compat.run.options import Options

add_arguments = add_selection


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    options = Options(
        reuse=not arguments.fresh,
        fresh=arguments.fresh,
        reference=arguments.reference,
        jobs=arguments.jobs,
    )
    status = run_and_show(project, selected(project, arguments), options)
    update_tables(project)
    return status
