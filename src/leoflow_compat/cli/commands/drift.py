"""`leoflow-compat drift`."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from leoflow_compat.config.grid import PROVIDER_PREFIX
from leoflow_compat.config.project import Project
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.render.templating import escape
from leoflow_compat.system.storage import write_atomically
from leoflow_compat.text import plural
from leoflow_compat.upkeep import drift
from leoflow_compat.upkeep.drift import Drift
from leoflow_compat.upkeep.missing_names import ShimProbe

# The Markdown goes into a tracking issue, whose body GitHub limits to 65,536 characters.
_SHOWN_NAMES = 40
_SHOWN_PROVIDERS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--all", action="store_true", help="read the imports of every official provider, new or not"
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="write all findings as JSON")
    parser.add_argument(
        "--markdown", type=Path, metavar="FILE", help="write a summary; empty if nothing needs work"
    )
    parser.add_argument("--check", action="store_true", help="exit with 1 if there is drift")


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    with Toolchain(project) as tools:
        probe = ShimProbe(tools.supervisor, project.shim / "src", project.matrix.limits.cell)
        found = drift.find(project, tools.uv, probe, everything=arguments.all)
    sections = [(title, lines) for title, lines in _sections(found) if lines]
    if arguments.json:
        found.save(arguments.json)
    if arguments.markdown:
        parts = (
            f"### {title}\n\n" + "".join(f"- {escape(line)}\n" for line in lines)
            for title, lines in sections
        )
        write_atomically(arguments.markdown, "\n".join(parts) if found.needs_work else "")
    text = "\n\n".join("\n  ".join([f"{title}:", *lines]) for title, lines in sections)
    print(text or "No drift: the index has nothing newer than matrix.toml and the locks.")
    return int(arguments.check and bool(found))


def _sections(found: Drift) -> Iterator[tuple[str, list[str]]]:
    airflow = [
        f"{each.newest} is a new {f'patch, after {each.known}' if each.known else 'minor'}. "
        f"Run: leoflow-compat add-minor {each.minor}"
        for each in found.airflow
    ]
    providers = [
        f"{each.distribution} {each.newest} (locked: {each.locked or 'none'})"
        for each in found.providers
    ]
    yield "New Airflow releases", airflow
    yield "New provider releases", providers
    yield "Names that the shim lacks", list(_missing(found))
    yield "Not read", found.unread


def _missing(found: Drift) -> Iterator[str]:
    for missing in found.missing[:_SHOWN_NAMES]:
        first = missing.uses[0]
        names = [use.distribution.removeprefix(PROVIDER_PREFIX) for use in missing.uses]
        shown = ", ".join(names[:_SHOWN_PROVIDERS]) + ", ..." * (len(names) > _SHOWN_PROVIDERS)
        yield (
            f"{missing.name}: {plural(len(names), 'provider')} ({shown}), "
            f"as at {first.file}:{first.line}. It belongs in {missing.shim_file}."
        )
    if more := len(found.missing[_SHOWN_NAMES:]):
        yield f"{more} more, which --json lists."
