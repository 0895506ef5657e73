"""The support record: an entry for every cell, and the file that holds them."""

import datetime
import json
from typing import Any

from pydantic import model_validator

from leoflow_compat.config.project import Project
from leoflow_compat.results.conflict import ConflictError
from leoflow_compat.results.reach import Reach
from leoflow_compat.results.record import Record, Stored
from leoflow_compat.results.result import Cause, Result, Verdict
from leoflow_compat.results.status import GREEN, LABELS, NOTHING_TO_TEST, ShownStatus, Status

FILE = "support.json"


class FailedTest(Record):
    name: str
    gap: str | None = None
    cause: Cause | None = None


class Entry(Verdict):
    status: ShownStatus
    was: Status | None = None
    """With this, the other fields are those of the last verdict, which `status` has replaced."""
    last_cause: Cause | None = None
    """That verdict's, while `cause` is an error's."""
    date: datetime.date | None = None
    services: list[str] = []
    findings: list[FailedTest] = []
    inputs: dict[str, str] = {}
    reach: Reach | None = None

    @property
    def label(self) -> str:
        is_empty = self.status in GREEN and self.has_nothing_to_test
        return NOTHING_TO_TEST if is_empty else LABELS[self.status]

    @property
    def provenance(self) -> str:
        return f"{self.shim or 'shim not recorded'}, {self.date or 'date not recorded'}"

    @property
    def failures(self) -> list[FailedTest]:
        """The failed tests that no known gap accounts for."""
        return [] if self.was else [test for test in self.findings if not test.gap]

    @property
    def last_verdict(self) -> "Entry | None":
        """The entry as it was before it went stale, had an error or was not run."""
        status = self.was or self.status
        if status not in (*GREEN, "fail"):
            return None
        cause = self.last_cause if self.status == "error" else self.cause
        return self.model_copy(
            update={"status": status, "was": None, "cause": cause, "last_cause": None}
        )

    def shown_as(self, status: ShownStatus) -> "Entry":
        """Stale or not run, over what it says now."""
        return self.model_copy(update={"status": status, "was": self.status})

    def after_error(self, cause: Cause | None) -> "Entry":
        return self.shown_as("error").model_copy(update={"cause": cause, "last_cause": self.cause})

    def details_in(self, found: Result | None) -> Result | None:
        """The cell's result, unless it is of another run than this entry tells of."""
        if found is None or (self.status == "error" and found.status == "error"):
            return found
        theirs = (found.status, found.finished.date(), found.tests)
        return found if theirs == (self.was or self.status, self.date, self.tests) else None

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
    shim_paths: list[str] = []
    """In the file, an entry's reach has a bit for each of these.

    New ones go at the end, so that the line of no other cell changes.
    """

    def render(self) -> str:
        """JSON with a cell a line, so that a diff names the cells that changed."""
        reached = {path for entry in self.cells if entry.reach for path in entry.reach.paths}
        paths = [*self.shim_paths, *sorted(reached.difference(self.shim_paths))]
        places = {path: place for place, path in enumerate(paths)}

        def line(entry: Entry) -> str:
            data = entry.model_dump(mode="json", exclude_defaults=True, exclude={"reach"})
            if entry.reach:
                data["reach"] = entry.reach.packed(places)
            return json.dumps(data, ensure_ascii=False, separators=(",", ":"))

        lines = ",\n".join(map(line, self.cells))
        table = f', "shim_paths": {json.dumps(paths, indent=0)}' if paths else ""
        return f'{{"schema": {self.schema_}, "cells": [\n{lines}\n]{table}}}\n'

    @model_validator(mode="before")
    @classmethod
    def _unpack(cls, data: Any) -> Any:
        cells, paths = data.get("cells"), data.get("shim_paths", [])
        if isinstance(cells, list) and isinstance(paths, list):
            for cell in cells:
                if isinstance(cell, dict) and isinstance(cell.get("reach"), str):
                    cell["reach"] = Reach.unpacked(cell["reach"], paths)
        return data


def published(project: Project) -> Support:
    path = project.reports / FILE
    try:
        return Support.load(path) if path.exists() else Support()
    except ConflictError as error:
        advice = "Run `nox -s report`, which keeps each cell's best verdict from either side."
        raise ConflictError(f"{error} {advice}") from None
