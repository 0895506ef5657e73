"""`leoflow-compat check`. What it can, it imports only once the parser is under way."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from leoflow_compat.cli import author
from leoflow_compat.dag.loading import parser_mode
from leoflow_compat.dag.report import DagReport, Place, ProviderStatus
from leoflow_compat.errors import CompatError
from leoflow_compat.text import log_line, plural, printable

if TYPE_CHECKING:
    from leoflow_compat.dag.subjects import Subject

_STATUSES: dict[ProviderStatus, str] = {
    "inside": "inside the tested range",
    "outside": "outside the tested range",
    "unpinned": "not pinned to one version",
    "untested": "no version is tested on this minor",
    "failing": "gives a release that fails its tests",
    "brought": "comes with a listed provider, or came with Airflow",
    "missing": "missing from the project file",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        default=[Path()],
        help="DAG files, projects, or folders with projects below them; default: .",
    )
    author.add_arguments(parser)
    parser.add_argument("--quick", action="store_true", help="install nothing, and check less")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each project")
    parser.epilog = (
        "This executes each DAG file's top level. "
        "Exit status: 0 no problems, 1 problems, 2 something could not be checked."
    )


def main(arguments: argparse.Namespace) -> int:
    with author.Workspace(arguments) as workspace:
        if arguments.quick:
            workspace.loader.start_early(parser_mode(workspace.project))
        read = list(_read(arguments.paths))
        found = [each for each in read if not isinstance(each, CompatError)]
        outcomes = _check(found, workspace, arguments)
    errors = [each for each in (*read, *outcomes) if isinstance(each, CompatError)]
    reports = [each for each in outcomes if not isinstance(each, CompatError)]
    _shorten(reports)
    if arguments.json:
        for each in reports:
            print(json.dumps(each))
    elif reports:
        print("\n".join(log_line(line[:1500]) for line in _text(reports, len(errors))), flush=True)
    for error in errors:
        print(f"error: {printable(str(error))}", file=sys.stderr)
    return 2 if errors else int(not all(each["ok"] for each in reports))


def _read(paths: list[Path]) -> Iterator[Subject | CompatError]:
    """One that cannot be read does not keep the others from being checked."""
    from leoflow_compat.dag import subjects

    files = {os.path.abspath(file): file for path in paths for file in subjects.expand(path)}
    for file in files.values():
        try:
            yield subjects.read(file)
        except CompatError as error:
            yield error


def _check(
    found: list[Subject], workspace: author.Workspace, arguments: argparse.Namespace
) -> list[DagReport | CompatError]:
    tested, loader = workspace.tested, workspace.loader
    if arguments.quick:
        from leoflow_compat.dag import quick_check

        return [*quick_check.check(found, workspace.project, tested, loader)]
    from leoflow_compat.dag import full_check

    return [*full_check.check(found, workspace.environments, tested, loader, arguments.timeout)]


def _shorten(value: object) -> None:
    """Name files from the current folder, as editors and CI expect."""
    if isinstance(value, dict):
        for key in ("file", "config"):
            if value.get(key) and (path := Path(value[key]).absolute()).is_relative_to(Path.cwd()):
                value[key] = str(path.relative_to(Path.cwd()))
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        _shorten(item)


def _text(reports: list[DagReport], unchecked: int) -> Iterator[str]:
    shared = [note for note in reports[0]["notes"] if all(note in r["notes"] for r in reports)]
    for each in reports:
        yield from _lines(each, [note for note in each["notes"] if note not in shared])
        yield from [""] * (len(reports) > 1)
    yield from shared
    problems = sum(len(each["problems"]) for each in reports)
    summary = f"{plural(problems, 'problem')}." if problems else "No problems."
    if len(reports) + unchecked > 1:
        passed = sum(each["ok"] for each in reports)
        counts = [f"{passed} passed", f"{len(reports) - passed} failed"]
        counts += [f"{unchecked} could not be checked"] * bool(unchecked)
        summary = f"{len(reports) + unchecked} projects: {', '.join(counts)}. {summary}"
    yield summary


def _lines(found: DagReport, notes: Iterable[str]) -> Iterator[str]:
    release = f"Leoflow {found['leoflow']} and " if found["leoflow"] else ""
    yield f"Checked {found['file'] or found['config']} for {release}Airflow {found['airflow']}."
    for dag in found["dags"]:
        yield f"DAG {dag['dag_id']}: {plural(len(dag['tasks']), 'task')}"
    for each in found["providers"]:
        ends = dict.fromkeys((each["tested"] or {}).values())
        facts = [_STATUSES[each["status"]], f"tested: {' to '.join(ends)}" if ends else ""]
        facts += [f"imported at {_place(place)}" for place in each["imports"][:1]]
        listed = each["distribution"] + each["specifier"]
        yield f"Provider {listed}: {'; '.join(filter(None, facts))}"
        for used in each["classes"]:
            yield f"  Evidence for {used['name']}: {used['level'] or 'none on this minor'}"
    for addition in found["added"]:
        yield f"`install` adds {addition['requirement']}: {addition['reason']}."
    if absent := dict.fromkeys(each["module"].partition(".")[0] for each in found["unresolved"]):
        yield f"Not installed here, and so not checked: {', '.join(absent)}"
    for problem in found["problems"]:
        yield f"{_place(problem)}: {problem['kind']}: {problem['message']}"
    yield from notes


def _place(entry: Place) -> str:
    return f"{entry['file']}:{entry['line']}" if entry["line"] else str(entry["file"])
