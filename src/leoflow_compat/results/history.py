"""What the nightly remembers of each cell: its recent statuses, and what is still wrong with it."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import groupby
from pathlib import Path

from pydantic import AwareDatetime

from leoflow_compat.results.comparison import Change, ChangeKind, Move, Snapshot, compare_cell
from leoflow_compat.results.record import Record, Stored
from leoflow_compat.results.result import Result
from leoflow_compat.results.status import ShownStatus
from leoflow_compat.results.store import ResultStore
from leoflow_compat.text import clip

FILE = "history.json"
RUNS = 30
_MOVES = 10


class Point(Record):
    run: AwareDatetime
    status: ShownStatus
    version: str | None = None
    flaky: bool = False
    change: ChangeKind | None = None
    packages: list[Move] = []
    """With `inputs`, what changed, in a run that broke or fixed the cell."""
    inputs: list[str] = []


class Trouble(Record):
    since: AwareDatetime
    change: Change
    """From the last green run, however long ago."""


class CellHistory(Record):
    points: list[Point] = []
    """Oldest first. A run that did not select the cell adds none."""
    baseline: Snapshot | None = None
    """The last verdict, which the next run is compared with."""
    last_green: Snapshot | None = None
    """Kept only while the baseline is red."""
    trouble: Trouble | None = None

    @property
    def is_lost(self) -> bool:
        return bool(self.points) and self.points[-1].status == "not-run"

    def point_of(self, run: datetime | None) -> Point | None:
        return next((point for point in self.points if point.run == run), None)

    def news(self, run: datetime | None) -> ChangeKind | None:
        point = self.point_of(run)
        if point and point.change:
            return point.change
        if self.is_lost or not self.trouble:
            return "not-run" if self.is_lost else None
        kind = self.trouble.change.kind
        return "still-broken" if kind == "broken" and self.trouble.since != run else kind

    @property
    def spells(self) -> list[tuple[Point, Point, int]]:
        """Newest first, each stretch of runs that went alike: its last, its first, its length."""
        alike = groupby(self.points, lambda point: (point.status, point.version, point.flaky))
        spells = [list(points) for _, points in alike]
        return [(spell[-1], spell[0], len(spell)) for spell in reversed(spells)]


class History(Stored):
    updated: AwareDatetime | None = None
    drift: str = ""
    cells: dict[str, CellHistory] = {}

    @property
    def last_run_size(self) -> int:
        """How many cells the last run brought a result for."""
        tracks = self.cells.values()
        return sum(bool(track.point_of(self.updated)) and not track.is_lost for track in tracks)

    @property
    def news(self) -> dict[ChangeKind, list[str]]:
        """The cells that the last run changed, and those that are still red or lost."""
        found: dict[ChangeKind, list[str]] = {}
        for cell, track in self.cells.items():
            if kind := track.news(self.updated):
                found.setdefault(kind, []).append(cell)
        return found

    def render(self) -> str:
        return self.model_dump_json(exclude_none=True) + "\n"


def load(folder: Path) -> History:
    path = folder / FILE
    return History.load(path) if path.exists() else History()


def advance(
    tracks: Mapping[str, CellHistory], run: datetime, planned: Iterable[str], found: ResultStore
) -> tuple[dict[str, CellHistory], list[Change]]:
    """The tracks after a run, and what it changed. Cells that it did not plan stay as they were."""
    tracks, changes = dict(tracks), []
    for cell in planned:
        tracks[cell], change = _advance(cell, tracks.get(cell, CellHistory()), run, found.get(cell))
        changes += [change] if change else []
    return tracks, changes


def _advance(
    cell: str, track: CellHistory, run: datetime, found: Result | None
) -> tuple[CellHistory, Change | None]:
    now = Snapshot.for_result(found) if found else None
    change = compare_cell(cell, track.baseline, now)
    turn = change if change and change.kind in ("broken", "fixed") else None
    point = Point(
        run=run,
        status=now.status if now else "not-run",
        version=clip(found.version, 50) if found and found.version else None,
        flaky=bool(now and now.is_flaky),
        change=change.kind if change else None,
        packages=turn.packages[:_MOVES] if turn else [],
        inputs=turn.inputs if turn else [],
    )
    track = track.model_copy(update={"points": [*track.points, point][-RUNS:]})
    if now is None:
        return track, change
    if now.is_green:
        return CellHistory(points=track.points, baseline=now), change
    is_broken = track.baseline is not None and not track.baseline.is_green
    if is_broken and not now.is_verdict:
        return track, change
    green = track.last_green if is_broken else track.baseline
    since_green = compare_cell(cell, green, now)
    assert since_green, "a red cell is always a change"
    trouble = Trouble(since=track.trouble.since if track.trouble else run, change=since_green)
    verdict = {"baseline": now, "last_green": green} if now.is_verdict else {}
    return track.model_copy(update={"trouble": trouble, **verdict}), change
