"""The options and the set-up that `check`, `install` and `image` share."""

from __future__ import annotations

import argparse
import contextlib
import sys
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from leoflow_compat.cli.arguments import whole_number
from leoflow_compat.dag import definitions, env_file
from leoflow_compat.dag.loading import Loader
from leoflow_compat.text import log_line

if TYPE_CHECKING:
    from leoflow_compat.dag.builder import Builder
    from leoflow_compat.dag.environments import Environments
    from leoflow_compat.dag.leoflow_yaml import LeoflowYaml
    from leoflow_compat.dag.preparation import Prepared
    from leoflow_compat.dag.releases import Release
    from leoflow_compat.dag.tested_versions import TestedVersions
    from leoflow_compat.packages.toolchain import Toolchain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--leoflow", metavar="RELEASE", help="such as 0.5; default: the newest")
    parser.add_argument("--airflow", metavar="MINOR", help="default: that of the Leoflow release")
    parser.add_argument(
        "--env-file",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="NAME=value lines for the DAG file's load, such as AIRFLOW_VAR_REGION=eu",
    )
    parser.add_argument(
        "--timeout",
        type=whole_number(3600),
        default=30,
        metavar="SECONDS",
        help="to load one DAG file; default: 30",
    )


class Workspace(contextlib.ExitStack):
    """Each part is made, and imported, only when a command first needs it."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        super().__init__()
        self.project = definitions.find()
        self._wanted = arguments.leoflow, arguments.airflow
        variables = env_file.read(arguments.env_file)
        self.loader = self.enter_context(Loader(arguments.timeout, variables))

    @cached_property
    def tested(self) -> TestedVersions:
        from leoflow_compat.dag.tested_versions import TestedVersions

        return TestedVersions(self.project, *self._wanted)

    @property
    def release(self) -> Release:
        return self.tested.release

    @cached_property
    def tools(self) -> Toolchain:
        from leoflow_compat.packages.toolchain import Toolchain

        return self.enter_context(Toolchain(self.project))

    @cached_property
    def builder(self) -> Builder:
        from leoflow_compat.dag.builder import Builder

        return Builder(self.project, self.tools, self.release.minor, _show_progress)

    @cached_property
    def environments(self) -> Environments:
        from leoflow_compat.dag.environments import Environments

        return Environments(self.project, self.release.minor, lambda: self.builder)

    def prepare(self, config: LeoflowYaml, python: str) -> Prepared:
        """Find out what one project needs, and say what that adds."""
        from leoflow_compat.dag import preparation, project_rules
        from leoflow_compat.dag.subjects import Subject

        project_rules.require_known_connectors(config)
        has_dag = config.dag_file and config.dag_file.is_file()
        subject = Subject(config.dag_file if has_dag else None, config)
        recipe = preparation.recipe_for(subject)._replace(python=python)
        [prepared] = preparation.prepare(
            [(subject, recipe)], self.environments, self.loader, self.release.leoflow
        )
        for each in prepared.added:
            print(log_line(f"Adding {each['requirement']}: {each['reason']}."), flush=True)
        return prepared


def _show_progress(line: str) -> None:
    if sys.stderr.isatty():
        print(log_line(line), file=sys.stderr)
