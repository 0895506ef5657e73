"""`leoflow-compat install`."""

import argparse
import contextlib
import shutil
from pathlib import Path

from leoflow_compat.config.grid import minor_of
from leoflow_compat.config.project import Project
from leoflow_compat.dag import leoflow_yaml, minors, target
from leoflow_compat.dag.installation import Installation
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.toolchain import Toolchain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", type=Path, default=Path(), help="leoflow.yaml or its folder; default: ."
    )
    parser.add_argument(
        "--python",
        metavar="ENVIRONMENT",
        help="a venv or an interpreter; default: the active venv, else .venv beside leoflow.yaml",
    )
    parser.add_argument("--airflow", metavar="MINOR", help=minors.HELP)


def main(arguments: argparse.Namespace) -> int:
    settings = leoflow_yaml.read(arguments.path)
    if not settings.airflow_compat:
        print(f"Nothing was installed: {settings.path} does not say `airflow_compat: true`.")
        return 0
    listed = [requirement for requirement, _ in settings.requirements()]
    project = Project.here()
    minor = minors.choose(map(dict, project.matrix.airflow), arguments.airflow)
    airflow = project.matrix.minors[minor]
    place = target.locate(settings, arguments.python)
    with Toolchain(project) as tools, contextlib.ExitStack() as on_failure:
        if not place.exists():
            on_failure.callback(shutil.rmtree, place, ignore_errors=True)
            target.create(tools.uv, place, settings.python_version)
        found = target.inspect(tools.supervisor, place, project.matrix.limits.start)
        if found.real_airflow:
            raise CompatError(
                f"{found.prefix} has real Airflow ({', '.join(found.real_airflow)}), whose files "
                "the shim would overwrite. Nothing was changed. Name another with --python."
            )
        print(f"Installing into {found.prefix} (Python {found.version}).", flush=True)
        if minor_of(found.version) != minor_of(settings.python_version):
            print(f"warning: Leoflow will run this project on Python {settings.python_version}.")
        wheel, extras = tools.wheels.get(airflow), project.extras.values()
        for line in Installation(tools.uv, wheel, extras, found, airflow, listed).run():
            print(line, flush=True)
        on_failure.pop_all()
    print(f"The shim for Airflow {airflow.version} and the dependencies are installed.")
    return 0
