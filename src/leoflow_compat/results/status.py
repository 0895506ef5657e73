"""The statuses of a cell. `check` imports this, so it uses the standard library alone."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

Status = Literal["pass", "known-gap", "fail", "error"]
ShownStatus = Literal[Status, "stale", "not-run"]
GREEN: tuple[Status, ...] = ("pass", "known-gap")
RED: tuple[Status, ...] = ("fail", "error")
LABELS: dict[ShownStatus, str] = {
    "pass": "pass",
    "known-gap": "known gap",
    "fail": "FAIL",
    "error": "ERROR",
    "stale": "stale",
    "not-run": "not run",
}
NOTHING_TO_TEST = "nothing to test"
"""The label of a known gap in the evidence: the provider has nothing that a sweep can try."""


def totals(statuses: Iterable[ShownStatus]) -> str:
    """Such as "23 pass, 2 fail": always in the order of `LABELS`, whatever that of the cells."""
    counts = Counter(statuses)
    return ", ".join(f"{counts[each]} {LABELS[each].lower()}" for each in LABELS if counts[each])
