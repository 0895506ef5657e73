"""How a verdict and its evidence are shown, on the site and on its badges alike."""

from typing import Literal, NamedTuple

from leoflow_compat.config.lanes import LANES, Evidence
from leoflow_compat.results.result import INSTALL
from leoflow_compat.results.status import GREEN, NOTHING_TO_TEST, ShownStatus
from leoflow_compat.results.support import Entry

Mark = Literal[ShownStatus, "imports", "no-install", "no-import", "nothing"]
"""A status, but for the green ones that do not mean that the provider was seen to work."""


class Look(NamedTuple):
    words: str
    meaning: str


MARKS: dict[Mark, Look] = {
    "pass": Look("pass", "No test fails because of the shim."),
    "imports": Look("imports", "It installs and imports. That is all that was tried."),
    "known-gap": Look("known gap", "Some tests or imports fail, each for a stated reason."),
    "no-import": Look("does not import", "It installs, but no hook or operator of it imports."),
    "no-install": Look("does not install", "It could not be installed, for a stated reason."),
    "nothing": Look(
        NOTHING_TO_TEST, "It installs, but this lane has no test for it that can pass."
    ),
    "fail": Look("fail", "A test fails. The cell's page says whose fault that is."),
    "error": Look("error", "The harness or a service failed. It is no verdict on the provider."),
    "stale": Look("stale", "The cell's inputs have changed since it last ran."),
    "not-run": Look("not run", "Its last run left no result, or it has never run."),
}
WORKING: tuple[Mark, ...] = ("pass", "imports", "known-gap", "nothing")
"""Those of a version that is worth pinning."""

BARS: dict[Evidence, int] = {
    "real server": 4,
    "in process": 4,
    "emulator": 3,
    "our own fake": 2,
    "unit tests": 2,
    "imports only": 1,
    "does not import": 0,
}
"""A pass takes its colour from these, and only four bars are green."""


def mark(entry: Entry) -> Mark:
    if entry.status not in GREEN:
        return entry.status
    if any(test.name == INSTALL for test in entry.findings):
        return "no-install"
    is_all_excused = LANES[entry.lane].gated and not entry.tests.passed
    if entry.has_nothing_to_test or is_all_excused:
        return "nothing"
    if entry.evidence != "imports only":
        return entry.status
    if entry.status == "pass":
        return "imports"
    rates = entry.rates.values()
    has_modules = any(rate.total for rate in rates)
    return "no-import" if has_modules and not any(rate.shim for rate in rates) else "known-gap"


def shows_evidence(entry: Entry) -> bool:
    """Beside any other mark, the evidence would claim something, or repeat the mark."""
    return mark(entry) in ("pass", "known-gap")
