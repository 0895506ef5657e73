"""Says which shims a table's verdicts are for, and when they were reached."""

from collections import defaultdict
from collections.abc import Iterable

from leoflow_compat.results.support import Entry
from leoflow_compat.text import plural


def sentence(entries: Iterable[Entry]) -> str:
    """Empty if none of them has a verdict."""
    groups: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.last_verdict:
            groups[f"shim {entry.shim}" if entry.shim else "a shim that was not recorded"] += [
                entry
            ]
    parts = [
        f"{shim} ({plural(len(group), 'cell')}, {_dates(group)})"
        for shim, group in sorted(groups.items())
    ]
    return f"The verdicts are for {'; '.join(parts)}." if parts else ""


def _dates(entries: list[Entry]) -> str:
    dates = sorted({str(entry.date) for entry in entries if entry.date})
    span = " to ".join(dict.fromkeys(dates[:1] + dates[-1:]))
    if all(entry.date for entry in entries):
        return span
    return f"{span}, or no recorded date" if span else "no recorded date"
