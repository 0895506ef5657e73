"""SVG badges. Each says its status in words, as well as in colour."""

from collections import Counter
from collections.abc import Sequence

from leoflow_compat.render.templating import render
from leoflow_compat.results.status import LABELS, ShownStatus
from leoflow_compat.results.support import Entry

# Worst first. White text on each has a contrast of at least 4.5.
_COLOURS: dict[ShownStatus, str] = {
    "fail": "#c0272d",
    "error": "#7d3fb8",
    "not-run": "#666e79",
    "stale": "#666e79",
    "known-gap": "#8a5d00",
    "pass": "#1a7742",
}


def for_cell(entry: Entry) -> str:
    return _badge(entry.cell, entry.label.lower(), entry.status)


def for_group(name: str, entries: Sequence[Entry]) -> str:
    """Green only if every cell passes."""
    counts = Counter(entry.status for entry in entries)
    worst: ShownStatus = next((status for status in _COLOURS if counts[status]), "not-run")
    words = f"{counts['pass']}/{len(entries)} pass"
    if counts[worst] and worst != "pass":
        words += f", {counts[worst]} {LABELS[worst].lower()}"
    return _badge(name, words, worst)


def _badge(name: str, words: str, status: ShownStatus) -> str:
    left, right = _width(name), _width(words)
    colour = _COLOURS[status]
    return render("badge.svg.j2", name=name, words=words, left=left, right=right, colour=colour)


def _width(text: str) -> int:
    """In pixels, with the margins. It need only be near, as the badge fits its text to it."""
    return 14 + sum(
        4 if letter in "fijlrt .,-/" else 10 if letter in "mw" else 7 for letter in text
    )
