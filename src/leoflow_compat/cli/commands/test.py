"""`leoflow-compat test`: an author's own pytest suite, on their package as it is now."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from leoflow_compat.cli.arguments import add_jobs, whole_number
from leoflow_compat.config import grid
from leoflow_compat.config.author import AuthorPackage
from leoflow_compat.config.cell import Cell
from leoflow_compat.config.document import suggest
from leoflow_compat.config.lanes import AUTHOR
from leoflow_compat.config.matrix import Airflow
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.packages import author_build
from leoflow_compat.packages.index_visits import IndexVisits
from leoflow_compat.packages.lockfile import REAL_AIRFLOW, from_file
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.render.terminal import Terminal
from leoflow_compat.results import author_causes
from leoflow_compat.results.result import Result
from leoflow_compat.results.store import ResultStore
from leoflow_compat.run import engine
from leoflow_compat.run.options import Options
from leoflow_compat.system.storage import digest
from leoflow_compat.text import log_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", help="the package's folder; default: .")
    add_list = partial(parser.add_argument, action="append", default=[])
    add_list("--airflow", metavar="MINOR", help="default: every minor that the package admits")
    add_list("--service", metavar="NAME", help="start a built-in server, such as postgres")
    add_list("--extra", metavar="NAME", help="install this extra of the package, as a user would")
    add_list("--with", type=_requirement, metavar="REQUIREMENT", help="install it for the tests")
    parser.add_argument("--python", type=_python, metavar="VERSION", help="default: the matrix's")
    parser.add_argument(
        "--timeout",
        type=whole_number(86400),
        metavar="SECONDS",
        help="for one run of the suite; default: the matrix's limit for a cell",
    )
    parser.add_argument("--reference", action="store_true", help="run on real Airflow too")
    parser.add_argument(
        "--fresh", action="store_true", help="look for new releases now; default: once a day"
    )
    add_jobs(parser)
    parser.set_defaults(pytest_args=[])
    parser.epilog = (
        "Arguments after -- go to pytest. The package is built and tested in a copy of its folder. "
        "Exits with 1 if a minor is red, and with 2 if the package or an argument is unusable."
    )


def main(arguments: argparse.Namespace) -> int:
    folder = _package_folder(arguments.path)
    project = _project(folder, arguments)
    matrix, services = project.matrix, tuple(dict.fromkeys(arguments.service))
    for name in services:
        if name not in matrix.services:
            raise CompatError(f'No service is named "{name}". {suggest(name, matrix.services)}')
    asked = {minor: matrix.release(minor) for minor in arguments.airflow}
    releases = [(asked or matrix.minors)[minor] for minor in grid.in_order(asked or matrix.minors)]
    # Two runs on one folder would share its wheel and its logs.
    with Toolchain(project) as tools, tools.cache.file_lock(project.root):
        if arguments.fresh:
            IndexVisits(project.root).forget()
        package = author_build.build(
            tools.uv,
            folder,
            project.root,
            extras=arguments.extra,
            caches=[project.cache, project.server_cache],
        )
        added = vars(arguments)["with"]
        package = replace(package, test_packages=(*package.test_packages, *added))
        _introduce(package)
        requirement = from_file(f"{package.name}[{','.join(arguments.extra)}]", package.wheel)
        cells = [
            Cell(
                package.name, release, AUTHOR, requirement, package=package, asked_services=services
            )
            for release in _admitted(package, releases, is_asked=bool(asked))
        ]
        options = Options(
            reference=arguments.reference,
            pytest_args=[_from_folder(word, folder) for word in arguments.pytest_args],
            jobs=arguments.jobs,
        )
        return _run_and_show(project, package, cells, options, arguments)


def _requirement(text: str) -> str:
    try:
        return str(Requirement(text))
    except InvalidRequirement:
        raise argparse.ArgumentTypeError(f"{text} must look like responses>=0.25") from None


def _python(text: str) -> str:
    if not re.fullmatch(r"3\.\d+(\.\d+)?", text):
        raise argparse.ArgumentTypeError(f"{text} must look like 3.12")
    return text


def _package_folder(text: str) -> Path:
    folder = Path(text).resolve()
    if not folder.is_dir():
        raise CompatError(f"{text}: no such folder. Give the one that holds your pyproject.toml.")
    if not any((folder / name).is_file() for name in ("pyproject.toml", "setup.py")):
        raise CompatError(
            f"{folder} has no pyproject.toml or setup.py. Give your package's folder."
        )
    return folder


def _project(folder: Path, arguments: argparse.Namespace) -> Project:
    """One in the cache, for this folder alone. It has no matrix.toml, so the bundled one holds."""
    project = Project(Project.here().cache / "authors" / digest(folder))
    matrix = project.matrix
    limits = matrix.limits.model_copy(update={"cell": arguments.timeout or matrix.limits.cell})
    python = arguments.python or matrix.python
    project.matrix = matrix.model_copy(update={"limits": limits, "python": python})
    return project


def _introduce(package: AuthorPackage) -> None:
    lists = " and ".join(package.test_lists) or "no test extra or group"
    print(log_line(f"Built {package.wheel.name}. Its tests get pytest and {lists}."), flush=True)
    for each in package.airflow_requirements:
        if each.name in REAL_AIRFLOW:
            print(
                f"warning: {package.name} requires {each.name}. The shim stands in for it here, "
                "but pip would install it over the shim. Require apache-airflow instead.",
                file=sys.stderr,
            )


def _admitted(
    package: AuthorPackage, releases: Sequence[Airflow], *, is_asked: bool
) -> list[Airflow]:
    admitted = []
    for release in releases:
        if not (requirement := package.excluding(release)):
            admitted.append(release)
            continue
        why = f"{package.name} requires {requirement}, which leaves out Airflow {release.version}."
        if is_asked:
            raise CompatError(why)
        print(log_line(f"Skipping {release.minor}: {why}"), flush=True)
    if not admitted:
        raise CompatError(f"{package.name} admits none of the minors. Widen its requirement.")
    return admitted


def _from_folder(word: str, folder: Path) -> str:
    """pytest runs in a copy of the folder, so a path into the folder must start there."""
    text, colons, test = word.partition("::")
    if "/" in text or text.endswith(".py"):
        path = Path(os.path.realpath(text))
        if os.path.exists(path) and path.is_relative_to(folder):
            return f"{path.relative_to(folder)}{colons}{test}"
    return word


def _run_and_show(
    project: Project,
    package: AuthorPackage,
    cells: Sequence[Cell],
    options: Options,
    arguments: argparse.Namespace,
) -> int:
    def repeat(name: str) -> list[str]:
        minor = next(cell.minor for cell in cells if cell.name == name)
        words = ["leoflow-compat", "test", arguments.path, "--airflow", minor]
        for option in ("service", "extra", "with", "python", "timeout"):
            given = vars(arguments)[option] or []
            for value in given if isinstance(given, list) else [given]:
                words += [f"--{option}", str(value)]
        words += ["--reference"] if arguments.reference else []
        return [*words, "--", *arguments.pytest_args] if arguments.pytest_args else words

    def for_author(result: Result) -> Result:
        log = result.log and str(project.root / result.log)
        return author_causes.reworded(result, package).model_copy(update={"log": log})

    terminal, store = Terminal(repeat, author_causes.KINDS), ResultStore(project.results)
    with terminal.progress(len(cells)) as show:
        found = engine.run(project, cells, options, store, lambda each: show(for_author(each)))
    results = list(map(for_author, found))
    terminal.conclude(results)
    for logs in {Path(result.log).parent for result in results if result.log}:
        print(f"Logs: {logs}")
    return int(any(result.is_red for result in results))
