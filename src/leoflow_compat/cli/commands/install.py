"""`leoflow-compat install`."""

import argparse
import contextlib
import shutil
from pathlib import Path

from packaging.utils import canonicalize_name

from leoflow_compat.cli import author
from leoflow_compat.config.grid import minor_of
from leoflow_compat.dag import constraints, leoflow_yaml, target
from leoflow_compat.dag.builder import undeclared_needs
from leoflow_compat.dag.inimage.leftovers import AIRFLOW
from leoflow_compat.dag.installation import Installation
from leoflow_compat.errors import CompatError
from leoflow_compat.text import log_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", type=Path, default=Path(), help="a project or its file; default: ."
    )
    parser.add_argument(
        "--python",
        metavar="ENVIRONMENT",
        help="a venv or an interpreter; default: the active venv, else .venv in the project",
    )
    parser.add_argument(
        "--replace-airflow",
        action="store_true",
        help="remove real Airflow from the environment, and what only it needed",
    )
    author.add_arguments(parser)
    parser.epilog = "This executes the DAG file's top level, to find out what it needs."


def main(arguments: argparse.Namespace) -> int:
    config = leoflow_yaml.read(arguments.path)
    if config.opts_out:
        print(f"Nothing was installed: {config.path} says `airflow_compat: false`.")
        return 0
    listed = [requirement for requirement, _ in config.requirements()]
    place = target.locate(config, arguments.python)
    with author.Workspace(arguments) as workspace, contextlib.ExitStack() as on_failure:
        project, tools = workspace.project, workspace.tools
        version = project.matrix.minors[workspace.release.minor].version
        if not place.exists():
            on_failure.callback(shutil.rmtree, place, ignore_errors=True)
            target.create(tools.uv, place, workspace.builder.interpreter(config.python_version))
        found = target.inspect(tools.supervisor, place, project.matrix.limits.start)
        if found.real_airflow and not arguments.replace_airflow:
            raise CompatError(
                f"{found.prefix} has real Airflow ({', '.join(found.real_airflow)}). Nothing was "
                "changed. Name another environment with --python, or add --replace-airflow."
            )
        print(f"Installing into {found.prefix} (Python {found.version}).", flush=True)
        python = config.python_version
        if minor_of(found.version) != minor_of(python):
            print(f"warning: Leoflow will run this project on Python {python}.")
            python = str(found.python.resolve())
        for each in (each for each in listed if canonicalize_name(each.name) in AIRFLOW):
            print(f"The shim for Airflow {version} stands in for {each}.")
        prepared = workspace.prepare(config, python)
        for line in Installation(tools.uv, found, prepared, undeclared_needs(project)).run():
            print(line)
        for line in constraints.apply(found, prepared.environment.wheel.name):
            print(line)
        on_failure.pop_all()
    print(f"The shim for Airflow {version} and the dependencies are installed.")
    for problem in [each for each in prepared.parsed["problems"] if each["kind"] == "error"][:1]:
        said = f"warning: {problem['file']}: {problem['message']} `leoflow-compat check` says more."
        print(log_line(said))
    return 0
