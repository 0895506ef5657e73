"""`leoflow-compat image`."""

import argparse
from pathlib import Path

from leoflow_compat.cli import author
from leoflow_compat.dag import image, leoflow_yaml
from leoflow_compat.errors import CompatError
from leoflow_compat.text import log_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", type=Path, default=Path(), help="a project or its file; default: ."
    )
    parser.add_argument(
        "--base", metavar="IMAGE", help="default: the project's base_image, else Leoflow's own"
    )
    parser.add_argument(
        "--env",
        type=_variable,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a variable for the image to set, as its base did",
    )
    author.add_arguments(parser)
    parser.epilog = "This executes the DAG file's top level, to find out what it needs."


def main(arguments: argparse.Namespace) -> int:
    config = leoflow_yaml.read(arguments.path)
    if config.opts_out:
        print(f"Nothing was written: {config.path} says `airflow_compat: false`.")
        return 0
    if config.dag_file and not config.dag_file.is_file():
        raise CompatError(f"{config.dag_file}: no such DAG file.")
    with author.Workspace(arguments) as workspace:
        prepared = workspace.prepare(config, config.python_version)
        if errors := [each for each in prepared.parsed["problems"] if each["kind"] == "error"]:
            for each in errors:
                print(log_line(f"{each['file']}:{each['line'] or 1}: error: {each['message']}"))
            print("Nothing was written, as the DAG would not run in the image.")
            return 1
        added = tuple(each["requirement"] for each in prepared.added)
        pins = workspace.builder.resolve(
            prepared.recipe._replace(added=added),
            prepared.environment.pins,
            *("--python", str(prepared.environment.python)),
            *("--python-platform", image.PLATFORM),
        )
        folder = image.write(
            config,
            prepared,
            pins,
            minor=workspace.release.minor,
            base=arguments.base or image.default_base(config, workspace.release),
            variables=dict(arguments.env),
        )
    print(f"Wrote {folder}. Commit it, and have these lines in {config.path.name}:\n")
    print("\n".join(image.project_lines(config)))
    return 0


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text} must look like NAME=VALUE")
    return name, value
