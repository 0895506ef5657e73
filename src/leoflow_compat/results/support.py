"""The support record: an entry for every cell, and the file that holds them."""

import datetime
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import Field, model_validator
from typing_extensions import Self

from leoflow_compat.config.project import Project
from leoflow_compat.results import class_table, conflict
from leoflow_compat.results.class_table import ClassTable
from leoflow_compat.results.classes import ClassEvidence, ProviderClass
from leoflow_compat.results.conflict import ConflictError
from leoflow_compat.results.reach import Reach
from leoflow_compat.results.record import Record, Stored
from leoflow_compat.results.result import Cause, Result, Verdict
from leoflow_compat.results.status import GREEN, LABELS, NOTHING_TO_TEST, ShownStatus, Status
from leoflow_compat.system.storage import digest, write_atomically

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
    classes: list[ClassEvidence] = Field(default=[], exclude=True)
    """They are stored in the provider's class table."""
    class_digest: str | None = None
    """Ties that table to this verdict, so that no edit or merge can give it another's levels."""

    @property
    def has_lost_classes(self) -> bool:
        return bool(self.class_digest) and not self.classes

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

    @classmethod
    def load(cls, path: Path) -> Self:
        return super().load(path).with_classes_from(path.parent)

    def save(self, path: Path) -> None:
        for file, text in self.class_files(path.parent).items():
            write_atomically(file, text)
        super().save(path)

    def classes(self) -> dict[str, list[ProviderClass]]:
        """By provider."""
        return {provider: table.classes() for provider, table in self._class_tables().items()}

    def class_files(self, folder: Path) -> dict[Path, str]:
        tables = self._class_tables()
        return {class_table.path(folder, name): table.render() for name, table in tables.items()}

    def with_classes_from(self, folder: Path) -> Self:
        """Each entry gets the classes that fit its digest, from either side of a conflict."""
        stored: dict[tuple[str, str | None], list[ClassEvidence]] = {}
        for file in filter(Path.is_file, folder.glob(f"{class_table.FOLDER}/*.tsv")):
            for side in set(conflict.sides(file.read_bytes())):
                table = ClassTable.parse(file.stem, side.decode(errors="replace"))
                for cell, found in (table.current | table.not_current).items():
                    stored[f"{file.stem}-{cell}", class_digest(found)] = found
        cells = [
            entry.model_copy(update={"classes": stored.get((entry.cell, entry.class_digest), [])})
            for entry in self.cells
        ]
        return self.model_copy(update={"cells": cells})

    def _class_tables(self) -> dict[str, ClassTable]:
        tables: dict[str, ClassTable] = {}
        for entry in self.cells:
            # The provider names a file, and only the cell's name is known to be safe for that.
            if entry.classes and entry.cell.startswith(f"{entry.provider}-"):
                table = tables.setdefault(entry.provider, ClassTable(entry.provider))
                cells = table.not_current if entry.was else table.current
                cells[entry.cell.removeprefix(f"{entry.provider}-")] = entry.classes
        return tables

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


def class_digest(classes: Iterable[ClassEvidence]) -> str | None:
    levels = sorted((each.path, each.level) for each in classes)
    return digest(levels) if levels else None


def published(project: Project) -> Support:
    path = project.reports / FILE
    try:
        return Support.load(path) if path.exists() else Support()
    except ConflictError as error:
        advice = "Run `nox -s report`, which keeps each cell's best verdict from either side."
        raise ConflictError(f"{error} {advice}") from None
