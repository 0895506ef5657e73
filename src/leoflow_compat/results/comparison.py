"""What became of each cell between two runs, and what changed beside it."""

from itertools import islice
from typing import Literal

from leoflow_compat.results.record import Record, Stored
from leoflow_compat.results.result import Cause, Result
from leoflow_compat.results.status import GREEN, RED, ShownStatus, Status
from leoflow_compat.results.store import ResultStore
from leoflow_compat.text import clip

ChangeKind = Literal["broken", "still-broken", "flaky", "error", "not-run", "new-gap", "fixed"]
TITLES: dict[ChangeKind, str] = {
    "broken": "Newly broken",
    "still-broken": "Still broken",
    "flaky": "Flaky",
    "error": "Errors of the harness or a service",
    "not-run": "Not run",
    "new-gap": "New known gaps",
    "fixed": "Newly fixed",
}
_INPUTS = {
    "shim": "shim",
    "smoke": "smoke tests",
    "gaps": "known gaps",
    "settings": "settings",
    "harness": "harness",
}


class Snapshot(Record):
    """As much of a result as a comparison needs. Its size is bounded, as the history keeps it."""

    status: Status
    cause: Cause | None = None
    tests: list[str] = []
    versions: dict[str, str] = {}
    inputs: dict[str, str] = {}

    @classmethod
    def for_result(cls, found: Result) -> "Snapshot":
        versions = {f"{name} server": each.version for name, each in found.services.items()}
        versions |= {"python": found.python} if found.python else {}
        versions |= found.packages
        cause = found.cause and Cause(kind=found.cause.kind, message=clip(found.cause.message, 500))
        return cls(
            status=found.status,
            cause=cause,
            tests=[clip(case.name, 200) for case in found.failures[:3]],
            versions={clip(k, 100): clip(v, 50) for k, v in islice(versions.items(), 1000)},
            inputs={name: clip(found.inputs[name], 50) for name in _INPUTS if name in found.inputs},
        )

    @property
    def is_flaky(self) -> bool:
        return self.cause is not None and self.cause.kind == "flaky"

    @property
    def is_green(self) -> bool:
        return self.status in GREEN

    @property
    def is_verdict(self) -> bool:
        """An error or a flaky failure says nothing of whether the provider works."""
        return self.status != "error" and not self.is_flaky


class Move(Record):
    """A version that changed. `before` is null for an addition, and `after` for a removal."""

    name: str
    before: str | None = None
    after: str | None = None

    def __str__(self) -> str:
        if self.before and self.after:
            return f"{self.name} {self.before} → {self.after}"
        return f"{self.name} {self.after or self.before} {'added' if self.after else 'removed'}"


class Change(Record):
    cell: str
    kind: ChangeKind
    before: ShownStatus
    after: ShownStatus
    cause: Cause | None = None
    tests: list[str] = []
    packages: list[Move] = []
    inputs: list[str] = []

    @property
    def is_regression(self) -> bool:
        is_lost = self.after not in GREEN and self.before not in RED
        return self.kind == "broken" or is_lost


class Comparison(Stored):
    changes: list[Change] = []
    unreadable: list[str] = []

    @property
    def groups(self) -> dict[str, list[Change]]:
        """By title, worst first."""
        groups = {
            title: [c for c in self.changes if c.kind == kind] for kind, title in TITLES.items()
        }
        return {title: changes for title, changes in groups.items() if changes}


def compare_runs(before: ResultStore, after: ResultStore) -> Comparison:
    def snapshot(found: Result | None) -> Snapshot | None:
        return Snapshot.for_result(found) if found else None

    cells = sorted({*after.cells(), *(cell for cell in before.cells() if not before.problem(cell))})
    changes = (compare_cell(c, snapshot(before.get(c)), snapshot(after.get(c))) for c in cells)
    return Comparison(
        changes=[change for change in changes if change],
        unreadable=[
            f"{run.folder}/{why}" for run in (before, after) for why in run.problems().values()
        ],
    )


def compare_cell(cell: str, before: Snapshot | None, after: Snapshot | None) -> Change | None:
    """None for a cell that is green and was no different."""
    was: ShownStatus = before.status if before else "not-run"
    if after is None:
        return Change(cell=cell, kind="not-run", before=was, after="not-run")
    kind = _kind(before, after)
    if kind is None:
        return None
    old, new = before.inputs if before else {}, after.inputs
    return Change(
        cell=cell,
        kind=kind,
        before=was,
        after=after.status,
        cause=after.cause,
        tests=after.tests,
        packages=_moves(before, after) if before else [],
        inputs=[_INPUTS[name] for name in new if old.get(name, new[name]) != new[name]],
    )


def _kind(before: Snapshot | None, after: Snapshot) -> ChangeKind | None:
    was_broken = before is not None and before.is_verdict and not before.is_green
    if after.status == "error":
        return "error"
    if after.is_flaky:
        return "flaky"
    if not after.is_green:
        return "still-broken" if was_broken else "broken"
    if before is None:
        return None
    if not before.is_green:
        return "flaky" if before.is_flaky else "fixed"
    return "new-gap" if (before.status, after.status) == ("pass", "known-gap") else None


def _moves(before: Snapshot, after: Snapshot) -> list[Move]:
    old, new = before.versions, after.versions
    # An error may have come before anything was installed: what it lacks was not removed.
    names = old.keys() & new.keys() if "error" in (before.status, after.status) else {*old, *new}
    return [
        Move(name=name, before=old.get(name), after=new.get(name))
        for name in sorted(names, key=lambda name: (not name.startswith("apache-airflow"), name))
        if old.get(name) != new.get(name)
    ]
