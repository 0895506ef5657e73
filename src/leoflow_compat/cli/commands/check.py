"""`leoflow-compat check`. What it can, it imports only once the parser is under way."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from leoflow_compat.cli.arguments import whole_number
from leoflow_compat.config.project import Project
from leoflow_compat.dag import minors, parsing
from leoflow_compat.dag.report import DagReport, Place, ProviderStatus
from leoflow_compat.errors import CompatError
from leoflow_compat.text import log_line, plural

_STATUSES: dict[ProviderStatus, str] = {
    "inside": "inside the tested range",
    "outside": "outside the tested range",
    "unpinned": "not pinned to one version",
    "untested": "no version is tested on this minor",
    "failing": "gives a release that fails its tests",
    "brought": "comes with a listed provider",
    "missing": "missing from leoflow.yaml",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", type=Path, default=Path(), help="a DAG file or a project; default: ."
    )
    parser.add_argument("--airflow", metavar="MINOR", help=minors.HELP)
    parser.add_argument("--json", action="store_true", help="print one JSON object instead")
    parser.add_argument(
        "--timeout",
        type=whole_number(3600),
        default=30,
        metavar="SECONDS",
        help="to load it; default: 30",
    )
    parser.epilog = (
        "This executes the DAG file's top level. "
        "Exit status: 0 no problems, 1 problems, 2 it could not be checked."
    )


def main(arguments: argparse.Namespace) -> int:
    project, path = Project.here(), arguments.path
    config = None
    if path.is_dir() or path.suffix in (".yaml", ".yml"):
        from leoflow_compat.dag import leoflow_yaml

        config = leoflow_yaml.read(path)
        path = config.dag_file
    if not path.is_file():
        raise CompatError(f"{path}: no such DAG file.")
    with parsing.started(project, path, arguments.timeout) as parsed:
        from leoflow_compat.dag.leoflow_yaml import read_nearest
        from leoflow_compat.dag.review import Review
        from leoflow_compat.dag.tested_versions import TestedVersions

        tested = TestedVersions(project, arguments.airflow)
        review = Review(path, config or read_nearest(path), tested)
        found = review.report(parsed())
    _shorten(found)
    if arguments.json:
        print(json.dumps(found, indent=1))
    else:
        print("\n".join(log_line(line[:1000]) for line in _lines(found)))
    return int(not found["ok"])


def _shorten(value: object) -> None:
    """Name files from the current folder, as editors and CI expect."""
    if isinstance(value, dict):
        for key in ("file", "config"):
            if value.get(key) and (path := Path(value[key]).absolute()).is_relative_to(Path.cwd()):
                value[key] = str(path.relative_to(Path.cwd()))
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        _shorten(item)


def _lines(found: DagReport) -> Iterator[str]:
    yield f"Checked {found['file']} for Airflow {found['airflow']}."
    for dag in found["dags"]:
        yield f"DAG {dag['dag_id']}: {plural(len(dag['tasks']), 'task')}"
    for each in found["providers"]:
        ends = dict.fromkeys((each["tested"] or {}).values())
        notes = [_STATUSES[each["status"]], f"tested: {' to '.join(ends)}" if ends else ""]
        notes += [f"imported at {_place(place)}" for place in each["imports"][:1]]
        listed = each["distribution"] + each["specifier"]
        yield f"Provider {listed}: {'; '.join(filter(None, notes))}"
    if absent := dict.fromkeys(each["module"].partition(".")[0] for each in found["unresolved"]):
        yield f"Not installed here, and so not checked: {', '.join(absent)}"
    for problem in found["problems"]:
        yield f"{_place(problem)}: {problem['kind']}: {problem['message']}"
    yield "No problems." if found["ok"] else f"{plural(len(found['problems']), 'problem')}."


def _place(entry: Place) -> str:
    return f"{entry['file']}:{entry['line']}" if entry["line"] else str(entry["file"])
