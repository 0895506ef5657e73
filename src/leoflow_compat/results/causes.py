"""Groups red cells by cause, so that each cause is told once."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from leoflow_compat.results.result import Cause, Result
from leoflow_compat.results.status import RED
from leoflow_compat.results.support import Entry


@dataclass(frozen=True)
class CauseGroup:
    cause: Cause
    tests: dict[str, list[str]] = field(default_factory=dict)
    """By cell, the names of the tests that it breaks."""


def by_cause(verdicts: Iterable[Result | Entry]) -> list[CauseGroup]:
    """The widest is first. A stale or unreadable entry has no cause that still stands."""
    groups: dict[tuple[str, str], CauseGroup] = {}

    def tests_of(cause: Cause, cell: str) -> list[str]:
        return groups.setdefault(cause.key, CauseGroup(cause)).tests.setdefault(cell, [])

    for verdict in verdicts:
        if verdict.cause and verdict.status in RED:
            tests_of(verdict.cause, verdict.cell)
            for test in verdict.failures:
                if test.cause:
                    tests_of(test.cause, verdict.cell).append(test.name)
    return sorted(groups.values(), key=lambda group: -len(group.tests))
