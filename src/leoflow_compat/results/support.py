"""What is known of every cell: the published record, brought up to date by newer results."""

from collections.abc import Mapping
from typing import Any

from leoflow_compat.config.cell import every_cell
from leoflow_compat.config.lanes import LANES
from leoflow_compat.config.project import Project
from leoflow_compat.results.inputs import Inputs
from leoflow_compat.results.record import Record, Stored
from leoflow_compat.results.result import Cause, Identity, Result, Verdict
from leoflow_compat.results.status import LABELS, ShownStatus, Status
from leoflow_compat.results.store import ResultStore

FILE = "support.json"
# The shim's digest is not published: the record would change with every edit to the shim.
_PUBLISHED_INPUTS = ("airflow", "python_wanted", "lock", "smoke", "gaps", "needs", "settings")


class FailedTest(Record):
    name: str
    gap: str | None = None
    cause: Cause | None = None


class Entry(Verdict):
    status: ShownStatus
    was: Status | None = None
    """The last verdict of an entry that is stale, or whose result cannot be read."""
    services: list[str] = []
    findings: list[FailedTest] = []
    inputs: dict[str, str] = {}

    @property
    def label(self) -> str:
        return LABELS[self.status]

    @property
    def failures(self) -> list[FailedTest]:
        """The failed tests that no known gap accounts for."""
        return [test for test in self.findings if not test.gap]

    def for_commit(self) -> "Entry":
        """After its first line, a cause has only a tool's output, which is of one machine."""
        if self.cause is None:
            return self
        headline = self.cause.message.partition("\n")[0]
        return self.model_copy(
            update={"cause": self.cause.model_copy(update={"message": headline})}
        )


class Support(Stored):
    cells: list[Entry] = []

    def render(self) -> str:
        """JSON with a cell a line, so that a diff names the cells that changed."""
        lines = ",\n".join(entry.model_dump_json(exclude_defaults=True) for entry in self.cells)
        return f'{{"schema": {self.schema_}, "cells": [\n{lines}\n]}}\n'


def published(project: Project) -> Support:
    path = project.reports / FILE
    return Support.load(path) if path.exists() else Support()


def merge(project: Project, results: ResultStore, earlier: Support) -> Support:
    """An entry for every cell: from its result if there is one, else as it stood `earlier`."""
    inputs = Inputs(project)
    known = {
        entry.cell: entry.model_copy(update={"status": entry.was or entry.status, "was": None})
        for entry in earlier.cells
    }
    entries = []
    for cell in every_cell(project):
        found, before = results.get(cell.name), known.get(cell.name)
        entry = _from_result(found, before) if found else before
        if entry is None or entry.status == "not-run":
            entries.append(Entry(**dict(Identity.for_cell(cell, project.matrix)), status="not-run"))
            continue
        now = inputs.from_sources(cell)
        recorded = {name: value for name, value in (found or entry).inputs.items() if name in now}
        update: dict[str, Any] = {"tier": cell.tier(project.matrix)}
        if results.problem(cell.name):
            update |= {"status": "not-run", "was": entry.status}
        elif any(
            now[name] != value
            for name, value in recorded.items()
            if not (name == "shim" and found and found.holds_for(inputs.shim))
        ):
            # With all its inputs, any checkout can tell whether the entry is still stale.
            update |= {"status": "stale", "was": entry.status, "inputs": recorded}
        else:
            update["inputs"] = _published(recorded)
        entries.append(entry.model_copy(update=update))
    return Support(cells=entries)


def _published(inputs: Mapping[str, str]) -> dict[str, str]:
    return {name: inputs[name] for name in _PUBLISHED_INPUTS if name in inputs}


def _from_result(found: Result, before: Entry | None) -> Entry:
    inputs = _published(found.inputs)
    fields = {name: getattr(found, name) for name in Verdict.model_fields}
    # The reference does not depend on the shim, so it stands while these are unchanged.
    same = (inputs, found.version, found.tests)
    if (
        before
        and not found.reference
        and (_published(before.inputs), before.version, before.tests) == same
    ):
        fields |= {"reference": before.reference, "rates": before.rates}
    # A gated lane publishes a rate instead of the hundreds of tests that real Airflow fails too.
    is_gated = LANES[found.lane].gated
    findings = [
        FailedTest(name=case.name, gap=case.gap, cause=case.cause)
        for case in found.cases
        if case.outcome == "failed" and not (is_gated and case.excused_by_airflow)
    ]
    return Entry(
        **fields,
        status=found.status,
        services=sorted(found.services),
        findings=findings,
        inputs=inputs,
    )
