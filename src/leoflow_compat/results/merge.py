"""Brings the support record up to date with results and with the checkout."""

import datetime
from collections.abc import Iterable, Mapping
from functools import cache

from leoflow_compat.config.cell import Cell, every_cell
from leoflow_compat.config.lanes import LANES
from leoflow_compat.config.project import Project
from leoflow_compat.packages.shim_release import ShimRelease
from leoflow_compat.results.classes import strength
from leoflow_compat.results.inputs import Inputs
from leoflow_compat.results.result import Identity, Result, Verdict
from leoflow_compat.results.status import GREEN
from leoflow_compat.results.store import ResultStore
from leoflow_compat.results.support import Entry, FailedTest, Support, class_digest

# Without the shim's digest, an entry stays the verdict of the shim that it names.
_PUBLISHED_INPUTS = ("airflow", "python_wanted", "lock", "smoke", "gaps", "needs", "settings")


class Merger:
    def __init__(self, project: Project) -> None:
        self._matrix = project.matrix
        self._cells = {cell.name: cell for cell in every_cell(project)}
        inputs = Inputs(project)
        self.shim = inputs.shim
        self._inputs = cache(lambda name: inputs.from_sources(self._cells[name]))
        self.release = ShimRelease(inputs.shim, project.extras)

    def merge(self, earlier: Support, results: ResultStore | None = None) -> Support:
        """An entry for every cell: from its result if that is the better, else from `earlier`."""
        known = {entry.cell: entry for entry in earlier.cells}
        entries = []
        for name, cell in self._cells.items():
            entry = _unmarked(known[name]) if name in known else None
            if found := results and results.get(name):
                entry = self._with_result(entry, found)
            entries.append(self._marked(cell, entry, bool(results and results.problem(name))))
        return Support(cells=entries, shim_paths=earlier.shim_paths)

    def combine(self, records: Iterable[Support]) -> Support:
        """Each cell's best entry in any of these."""
        best: dict[str, Entry] = {}
        paths: list[str] = []
        for record in records:
            paths += record.shim_paths
            for entry in (entry for entry in record.cells if entry.cell in self._cells):
                best[entry.cell] = max(entry, best.get(entry.cell, entry), key=self._worth)
        return Support(cells=list(best.values()), shim_paths=list(dict.fromkeys(paths)))

    def why_not_current(self, entry: Entry) -> str | None:
        """None if this entry of a merged record is a verdict that holds for the checkout."""
        if entry.status in ("error", "not-run"):
            return "have no verdict from their last run"
        if entry.has_lost_classes:
            return "lack their lines in reports/classes"
        if not self._has_same_inputs(entry):
            return "have other inputs now"
        if self._holds_for_shim(entry):
            return None
        return "reach a part of the shim that has changed" if entry.reach else "name no shim"

    def _with_result(self, entry: Entry | None, found: Result) -> Entry:
        last = entry and entry.last_verdict
        new = _from_result(found, last)
        if entry is None or last is None:
            return new
        # A result may have lain on this disk while a newer verdict was pulled.
        if (self._holds(new), new.date) < (self._holds(last), last.date or datetime.date.min):
            return entry
        return last.after_error(found.cause) if found.status == "error" else new

    def _marked(self, cell: Cell, entry: Entry | None, is_unreadable: bool) -> Entry:
        if entry is None:
            return Entry(**dict(Identity.for_cell(cell, self._matrix)), status="not-run")
        entry = entry.model_copy(update={"tier": cell.tier(self._matrix)})
        if is_unreadable:
            return (entry.last_verdict or entry).shown_as("not-run")
        if entry.was:
            return entry
        holds = self._holds_for_shim(entry)
        if not self._is_intact(entry) or ("shim" in entry.inputs and not holds):
            # With all its inputs, any checkout can tell whether the entry is still stale.
            return entry.shown_as("stale")
        shim = self.release.name if holds and self.release.is_made else entry.shim
        return entry.model_copy(update={"inputs": _published(entry.inputs), "shim": shim})

    def _worth(self, entry: Entry) -> tuple[object, ...]:
        """A verdict that holds, then the later, and of two of one day, a failure."""
        last = entry.last_verdict
        if last is None:
            return False, entry.status == "error"
        date = last.date or datetime.date.min
        return True, self._holds(last), date, last.status == "fail", bool(last.reference)

    def _holds(self, entry: Entry) -> bool:
        return self._is_intact(entry) and self._holds_for_shim(entry)

    def _is_intact(self, entry: Entry) -> bool:
        return self._has_same_inputs(entry) and not entry.has_lost_classes

    def _has_same_inputs(self, entry: Entry) -> bool:
        now = self._inputs(entry.cell)
        return all(now.get(name, was) == was for name, was in _published(entry.inputs).items())

    def _holds_for_shim(self, entry: Entry) -> bool:
        if entry.reach:
            return entry.reach.is_unchanged_in(self.shim)
        return entry.inputs.get("shim") == self.shim.digest


def _unmarked(entry: Entry) -> Entry | None:
    """What a run left, before any checkout found it stale or its result unreadable."""
    if entry.status not in ("stale", "not-run"):
        return entry
    return entry.model_copy(update={"status": entry.was, "was": None}) if entry.was else None


def _published(inputs: Mapping[str, str], *more: str) -> dict[str, str]:
    return {name: inputs[name] for name in inputs if name in (*_PUBLISHED_INPUTS, *more)}


def _from_result(found: Result, last: Entry | None) -> Entry:
    fields = {name: getattr(found, name) for name in Verdict.model_fields}
    # The reference does not depend on the shim, so it stands while these are unchanged.
    same = (_published(found.inputs), found.version, found.tests)
    if last and not found.reference and (_published(last.inputs), last.version, last.tests) == same:
        fields |= {"reference": last.reference, "rates": last.rates}
    # A gated lane publishes a rate instead of the thousands of tests that real Airflow fails too.
    is_gated = LANES[found.lane].gated
    findings = [
        FailedTest(
            name=case.name, gap=case.gap, cause=None if is_gated and case.gap else case.cause
        )
        for case in found.cases
        if case.outcome == "failed" and not (is_gated and case.excused_by_airflow)
    ]
    if is_gated and fields["reference"]:
        fields["reference"] = fields["reference"].model_copy(update={"fail_only_there": []})
    # A red cell vouches for no class's work, but it does tell which modules import.
    classes = [
        each
        for each in found.classes
        if found.status in GREEN or strength(each.level) <= strength("imports only")
    ]
    return Entry(
        **fields,
        status=found.status,
        date=found.finished.date(),
        services=sorted(found.services),
        findings=findings,
        inputs=_published(found.inputs, "shim"),
        reach=found.reach,
        classes=classes,
        class_digest=class_digest(classes),
    )
