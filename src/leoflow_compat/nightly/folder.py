"""One run of the nightly: its plan, and the folder through which its steps pass files."""

import math
from collections.abc import Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import AwareDatetime

from leoflow_compat.config import shards
from leoflow_compat.config.cell import Cell, every_cell
from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select
from leoflow_compat.errors import CompatError
from leoflow_compat.results import history
from leoflow_compat.results.record import Stored
from leoflow_compat.system.storage import remove

MAX_SHARDS = 256
"""Actions' limit on the jobs of one matrix."""
_COST_OF_A_SHARD = 50
S = TypeVar("S", bound=Stored)


class NightlyPlan(Stored):
    started: AwareDatetime
    selection: list[str]
    shards: list[list[str]]


class NightlyOutcome(Stored):
    """What `report` leaves for the steps after it."""

    started: AwareDatetime
    failures: list[str]
    """Why this run fails: a line a cell."""
    state: Literal["trouble", "unknown", "clear"]
    """Of the whole matrix. It is unknown if nothing is wrong but a cell has never been run."""
    issue: str
    news: str


class NightlyFolder:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.path = project.results / "nightly"
        # Results of its own, so that none from another run passes for this one's.
        self.results = self.path / "shards"
        # The history before this run is only read, so `report` can be repeated.
        self.previous = self.path / "previous"
        self.history = self.path / "history"
        self.out = self.path / "report"
        self.drift = self.path / "drift.md"

    def begin(self, words: Sequence[str], count: int | None) -> NightlyPlan:
        project = self._project
        cells = select(project, words) if words else every_cell(project)
        cost = sum(shards.cost(project.matrix, cell) for cell in cells)
        parts = sum(len(cell.parts(project.matrix)) for cell in cells)
        count = min(count or math.ceil(cost / _COST_OF_A_SHARD), parts, MAX_SHARDS)
        plan = NightlyPlan(
            started=datetime.now(timezone.utc),
            selection=list(words),
            shards=[
                [c.name for c in shard] for shard in shards.split(project.matrix, cells, count)
            ],
        )
        if (self.history / history.FILE).exists():
            self.adopt(self.history)
        remove(self.results, self.out, self.drift)
        plan.save(self.path / "plan.json")
        return plan

    def adopt(self, folder: Path) -> None:
        """Make this the history that the run starts from."""
        remove(self.previous)
        folder.rename(self.previous)

    def plan(self) -> NightlyPlan:
        return _left_by("plan", self.path / "plan.json", NightlyPlan)

    def outcome(self) -> NightlyOutcome:
        return _left_by("report", self.out / "outcome.json", NightlyOutcome)

    def cells(self, shards: Sequence[Sequence[str]]) -> list[Cell]:
        """The cells of these shards, or their parts, in the matrix's order."""
        names, project = {name for shard in shards for name in shard}, self._project
        parts = (part for cell in every_cell(project) for part in cell.parts(project.matrix))
        cells = [part for part in parts if part.name in names]
        if gone := names - {cell.name for cell in cells}:
            raise CompatError(f"The plan has {min(gone)}, which matrix.toml lacks. Plan again.")
        return cells


def _left_by(step: str, path: Path, kind: type[S]) -> S:
    if not path.exists():
        raise CompatError(f"There is no {path.name}. Run `leoflow-compat nightly {step}` first.")
    return kind.load(path)
