"""What several commands print."""

import sys
from collections.abc import Iterable

from leoflow_compat.config.project import Project
from leoflow_compat.render import tables
from leoflow_compat.results.comparison import Comparison
from leoflow_compat.results.status import LABELS
from leoflow_compat.text import log_line

_SHOWN_FILES = 12


def show_comparison(comparison: Comparison) -> None:
    warn_unreadable(comparison.unreadable)
    for title, changes in comparison.groups.items():
        print(f"{title} ({len(changes)})")
        for change in changes:
            print(f"  - {log_line(change.cell)}: {LABELS[change.before]} → {LABELS[change.after]}")
            details = (
                [("Cause", f"{change.cause.kind}: {change.cause.message}")] if change.cause else []
            )
            details += [("Test", test) for test in change.tests]
            details += [("Changed", str(move)) for move in change.packages]
            details += [("Changed", f"the {name}") for name in change.inputs]
            for name, text in details:
                print(f"    {name + ':':<9}{log_line(text)}")
    if not comparison.changes:
        print("Every cell is green, and none changed status.")


def warn_unreadable(problems: Iterable[str]) -> None:
    for problem in problems:
        print(f"warning: {log_line(problem)} Its cell shows as not run.", file=sys.stderr)


def update_tables(project: Project, *, check: bool = False) -> int:
    changed, problems = tables.update(project, write=not check)
    warn_unreadable(f"{project.results}/{problem}" for problem in problems)
    names = ", ".join(str(path.relative_to(project.root)) for path in changed[:_SHOWN_FILES])
    names += f" and {len(changed) - _SHOWN_FILES} more" if changed[_SHOWN_FILES:] else ""
    if changed and check:
        print(f"Out of date: {names}. Run `nox -s report`.", file=sys.stderr)
        return 1
    print(f"Updated {names}." if changed else "The tables in reports/ are up to date.")
    return 0
