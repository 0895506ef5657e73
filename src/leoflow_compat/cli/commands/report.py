"""`leoflow-compat report`."""

import argparse

from leoflow_compat.cli.output import update_tables
from leoflow_compat.config.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail if a table is out of date"
    )


def main(arguments: argparse.Namespace) -> int:
    return update_tables(Project.here(), check=arguments.check)
