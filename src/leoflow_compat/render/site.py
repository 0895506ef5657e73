"""The static site: the grid, a page a minor, a page a cell, badges and the files for tools."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.version import InvalidVersion, Version

from leoflow_compat.config.cell import Cell, every_cell
from leoflow_compat.config.lanes import LANES, LOCKED, SuiteKind
from leoflow_compat.config.matrix import Matrix
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.render import badges, junit
from leoflow_compat.render.templating import render
from leoflow_compat.results import history, support
from leoflow_compat.results.causes import by_cause
from leoflow_compat.results.history import History
from leoflow_compat.results.status import ShownStatus
from leoflow_compat.results.store import ResultStore
from leoflow_compat.results.support import Entry, Support
from leoflow_compat.system.storage import remove, write_atomically

_MARKER = ".leoflow-compat-site"
_GENERATED = ("airflow-*.html", "cells/*.html", "badges/*.svg", "badges/cells/*.svg", history.FILE)
_MEANINGS: dict[ShownStatus, str] = {
    "pass": "Every test that counts passes.",
    "known-gap": "Some tests fail, each for a stated reason.",
    "fail": "A test fails. The cell's page says whose fault that is.",
    "error": "The harness or a service failed. It is no verdict on the provider.",
    "stale": "The cell's inputs have changed since it last ran.",
    "not-run": "Its last run left no result, or it has never run.",
}


@dataclass(frozen=True)
class Row:
    provider: str
    tier: str
    evidence: str
    keywords: str
    entries: dict[str, Entry]
    """By column."""


def build(
    project: Project,
    folder: Path,
    record: Support,
    results: ResultStore,
    past: History,
    problems: Mapping[str, str],
) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise CompatError(f"{folder} holds files that are not this site's. Move them away first.")
    write_atomically(folder / _MARKER, "")
    leftovers = {path for pattern in _GENERATED for path in folder.glob(pattern)}
    for name, text in _Site(project, record, results, past, problems).files():
        write_atomically(folder / name, text)
        leftovers.discard(folder / name)
    junit.write(folder / "junit.xml", record.cells, results)
    remove(*leftovers)


class _Site:
    """Names and paths come from matrix.toml alone, never from a result."""

    def __init__(
        self,
        project: Project,
        record: Support,
        results: ResultStore,
        past: History,
        problems: Mapping[str, str],
    ) -> None:
        self._matrix = project.matrix
        self._record, self._results, self._past, self._problems = record, results, past, problems
        self._entries = {entry.cell: entry for entry in record.cells}
        self._cells = every_cell(project)

    def files(self) -> Iterator[tuple[str, str]]:
        """One at a time, so that none stays in memory."""
        matrix = self._matrix
        for path in sorted(Path(__file__).with_name("assets").iterdir()):
            yield path.name, path.read_text(encoding="utf-8")
        yield support.FILE, self._record.render()
        if self._past.updated:
            yield history.FILE, self._past.render()
        yield "index.html", self._index()
        locked = [cell for cell in self._cells if cell.lane is LOCKED]
        for minor in matrix.minors:
            yield f"airflow-{minor}.html", self._minor(minor)
            column = self._entries_of(cell for cell in locked if cell.minor == minor)
            yield f"badges/airflow-{minor}.svg", badges.for_group(f"Airflow {minor}", column)
        for tier in matrix.tiers:
            rows = self._entries_of(cell for cell in locked if cell.tier(matrix) == tier)
            yield f"badges/tier-{tier}.svg", badges.for_group(f"{tier} providers", rows)
        siblings: dict[tuple[str, str], list[Cell]] = defaultdict(list)
        for cell in self._cells:
            siblings[cell.provider, cell.minor].append(cell)
        for cell in self._cells:
            yield f"cells/{cell.name}.html", self._cell(cell, siblings[cell.provider, cell.minor])
            yield f"badges/cells/{cell.name}.svg", badges.for_cell(self._entries[cell.name])

    def _index(self) -> str:
        sections = []
        for lane in LANES:
            if cells := [cell for cell in self._cells if cell.lane.name == lane]:
                sections.append(
                    (lane, self._rows(cells, lambda cell: cell.minor), self._counts(cells))
                )
        return self._page(
            "index", sections=sections, entries=self._record.cells, problems=self._problems
        )

    def _minor(self, minor: str) -> str:
        cells = [cell for cell in self._cells if cell.minor == minor]
        tested = {cell.provider for cell in cells if cell.lane.suite is not SuiteKind.IMPORTS}
        parts = (
            [cell for cell in cells if cell.provider in tested],
            [cell for cell in cells if cell.provider not in tested],
        )
        return self._page(
            "minor",
            minor=minor,
            columns=[lane for lane in LANES if any(cell.lane.name == lane for cell in cells)],
            parts=[
                (self._rows(part, lambda cell: cell.lane.name), self._counts(part))
                for part in parts
            ],
            causes=by_cause(self._entries_of(cells)),
            entries=self._entries,
            shown=self._entries_of(cells),
        )

    def _cell(self, cell: Cell, siblings: Sequence[Cell]) -> str:
        entry = self._entries[cell.name]
        return self._page(
            "cell",
            root="../",
            cell=cell,
            entry=entry,
            result=entry.details_in(self._results.get(cell.name)),
            problem=self._problems.get(cell.name),
            track=self._past.cells.get(cell.name),
            siblings=[(other, self._entries[other.name]) for other in siblings],
            pin=_pin(self._matrix, cell, entry),
        )

    def _page(self, name: str, *, root: str = "", **values: Any) -> str:
        shared = {"matrix": self._matrix, "meanings": _MEANINGS}
        return render(f"{name}.html.j2", root=root, updated=self._past.updated, **shared, **values)

    def _entries_of(self, cells: Iterable[Cell]) -> list[Entry]:
        return [self._entries[cell.name] for cell in cells]

    def _counts(self, cells: Iterable[Cell]) -> Counter[ShownStatus]:
        return Counter(entry.status for entry in self._entries_of(cells))

    def _rows(self, cells: Iterable[Cell], column: Callable[[Cell], str]) -> list[Row]:
        rows: dict[str, Row] = {}
        for cell in cells:
            if cell.provider not in rows:
                matrix, name = self._matrix, cell.provider
                services = matrix.providers[name].services if name in matrix.providers else []
                keywords = " ".join([name, *services])
                rows[name] = Row(name, cell.tier(matrix), cell.evidence(matrix), keywords, {})
            rows[cell.provider].entries[column(cell)] = self._entries[cell.name]
        return list(rows.values())


def _pin(matrix: Matrix, cell: Cell, entry: Entry) -> str | None:
    """People paste this, so nothing but a well-formed version may come from the result."""
    try:
        return f"{cell.distribution(matrix)}=={Version(entry.version or '')}"
    except InvalidVersion:
        return None
