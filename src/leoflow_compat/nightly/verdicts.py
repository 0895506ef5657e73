"""The support record as the nightly knows it, which is what the site shows."""

from pathlib import Path

from leoflow_compat.config.project import Project
from leoflow_compat.results import support
from leoflow_compat.results.history import History
from leoflow_compat.results.merge import Merger
from leoflow_compat.results.result import Result
from leoflow_compat.results.store import ResultStore
from leoflow_compat.results.support import Entry, Support


class LatestResults(ResultStore):
    """A history's results, and the checkout's own that are later than the cell's last nightly."""

    def __init__(self, own: Path, history: Path, past: History) -> None:
        super().__init__(own)
        self._nightly = ResultStore(history / "results")
        self._past = past

    def get(self, cell: str) -> Result | None:
        found, track = super().get(cell), self._past.cells.get(cell)
        if not track or not track.points or (found and found.finished > track.points[-1].run):
            return found
        return self._nightly.get(cell)


def known(project: Project, merger: Merger, history: Path, past: History) -> Support:
    """The committed record, and over it what the nightlies in the folder `history` found."""
    path = history / support.FILE
    saved = Support.load(path) if path.exists() else Support()
    committed = {entry.cell: entry for entry in support.published(project).cells}
    for entry in saved.cells:
        dates = entry.date, committed.get(entry.cell, entry).date
        if entry.cell in past.cells and not (dates[0] and dates[1] and dates[0] < dates[1]):
            committed[entry.cell] = entry
    return merger.merge(Support(cells=list(committed.values())), ResultStore(history / "results"))


def with_lost_cells(record: Support, past: History, results: ResultStore) -> Support:
    def shown(entry: Entry) -> Entry:
        track, last = past.cells.get(entry.cell), entry.last_verdict
        if not (track and track.is_lost) or results.get(entry.cell):
            return entry
        # Losing a shard must neither hide a failure nor show a pass.
        if last and last.status == "fail":
            return last
        return last.shown_as("not-run") if last else entry.model_copy(update={"status": "not-run"})

    return Support(cells=list(map(shown, record.cells)))
