"""SVG badges. Each names Leoflow, and says its verdict and its evidence in words."""

from collections import Counter
from collections.abc import Sequence

from leoflow_compat.config.matrix import Airflow
from leoflow_compat.render.marks import BARS, MARKS, Mark, mark, shows_evidence
from leoflow_compat.render.templating import render
from leoflow_compat.results.support import Entry

# White text on each has a contrast of at least 4.5.
_GREY, _AMBER = "#666e79", "#8a5d00"
_PASSES = {4: "#1a7742", 3: "#0b7080", 2: "#3558b8"}
"""By the evidence's bars."""
_COLOURS: dict[Mark, str] = {
    "fail": "#c0272d",
    "error": "#7d3fb8",
    "not-run": _GREY,
    "stale": _GREY,
    "no-install": _AMBER,
    "no-import": _AMBER,
    "known-gap": _AMBER,
    "nothing": _GREY,
    "imports": _GREY,
}
"""Worst first."""


def for_cell(name: str, airflow: Airflow, entry: Entry | None, coverage: str) -> str:
    name = f"{name} on {_platform(airflow)}"
    if entry is None:
        return _badge(name, "not tested", _GREY)
    words = "imports only" if mark(entry) == "imports" else MARKS[mark(entry)].words
    if shows_evidence(entry):
        words += f", {entry.evidence}" + (f" ({coverage})" if coverage else "")
    return _badge(name, words, _colour(entry))


def for_minor(airflow: Airflow, entries: Sequence[Entry]) -> str:
    return _for_group(f"Providers on {_platform(airflow)}", entries)


def for_tier(tier: str, entries: Sequence[Entry]) -> str:
    return _for_group(f"{tier} providers on Leoflow", entries)


def _for_group(name: str, entries: Sequence[Entry]) -> str:
    """It has the colour of its worst cell, or of the weakest evidence if all pass."""
    counts = Counter(map(mark, entries))
    words = f"{counts['pass']}/{len(entries)} pass"
    if worst := next((each for each in _COLOURS if counts[each]), None):
        others = "only imported" if worst == "imports" else MARKS[worst].words
        return _badge(name, f"{words}, {counts[worst]} {others}", _COLOURS[worst])
    if not entries:
        return _badge(name, "not tested", _GREY)
    weakest = min(entries, key=lambda entry: BARS[entry.evidence])
    is_mixed = any(entry.evidence != weakest.evidence for entry in entries)
    return _badge(name, f"{words}, {weakest.evidence}{' or better' * is_mixed}", _colour(weakest))


def _platform(airflow: Airflow) -> str:
    if airflow.leoflow:
        return f"Leoflow {', '.join(airflow.leoflow)}"
    return f"Leoflow's shim, Airflow {airflow.minor}"


def _colour(entry: Entry) -> str:
    return _COLOURS.get(mark(entry)) or _PASSES.get(BARS[entry.evidence], _GREY)


def _badge(name: str, words: str, colour: str) -> str:
    left, right = _width(name), _width(words)
    return render("badge.svg.j2", name=name, words=words, left=left, right=right, colour=colour)


def _width(text: str) -> int:
    """In pixels, with the margins. It need only be near, as the badge fits its text to it."""
    return 14 + sum(
        4 if letter in "fijlrt .,-/'()" else 10 if letter in "mw" else 7 for letter in text
    )
