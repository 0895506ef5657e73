"""Builds the site: its pages, its badges and the files for tools."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from leoflow_compat.config.cell import Cell, every_cell
from leoflow_compat.config.lanes import LANES, LOCKED
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.render import badges, junit
from leoflow_compat.render.site import answers, search
from leoflow_compat.render.site.answers import Answer, Coverage
from leoflow_compat.render.site.repository import Repository
from leoflow_compat.render.templating import render
from leoflow_compat.results import history, support
from leoflow_compat.results.causes import by_cause
from leoflow_compat.results.history import History
from leoflow_compat.results.store import ResultStore
from leoflow_compat.results.support import Entry, Support
from leoflow_compat.system.storage import remove, write_atomically

_MARKER = ".leoflow-compat-site"
_ASSETS = Path(__file__).parents[1] / "assets"
_GENERATED = (
    "airflow-*.html",
    "providers/*.html",
    "cells/*.html",
    "badges/*.svg",
    "badges/providers/*.svg",
    "badges/cells/*.svg",
    history.FILE,
)


@dataclass(frozen=True)
class Link:
    """A verdict in a grid."""

    page: str
    entry: Entry
    coverage: Coverage | None
    warnings: tuple[Entry, ...] = ()


@dataclass(frozen=True)
class Row:
    answers: Mapping[str, Answer]
    """By minor."""
    links: dict[str, Link]
    """By column."""

    @property
    def entries(self) -> list[Entry]:
        return [each for link in self.links.values() for each in (link.entry, *link.warnings)]


def build(
    project: Project,
    folder: Path,
    record: Support,
    results: ResultStore,
    past: History,
    problems: Mapping[str, str],
    repository_url: str | None = None,
) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise CompatError(f"{folder} holds files that are not this site's. Move them away first.")
    repository = Repository.find(project.root, folder, repository_url)
    write_atomically(folder / _MARKER, "")
    leftovers = {path for pattern in _GENERATED for path in folder.glob(pattern)}
    for name, text in _Site(project, record, results, past, problems, repository).files():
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
        repository: Repository,
    ) -> None:
        self._matrix = matrix = project.matrix
        self._record, self._results, self._past, self._problems = record, results, past, problems
        self._entries = {entry.cell: entry for entry in record.cells}
        self._cells = every_cell(project)
        self._answers = answers.collect(matrix, self._cells, record)
        self._shared = {
            "matrix": matrix,
            "minors": matrix.minors,
            "updated": past.updated,
            "repository": repository,
            "obstacle": answers.obstacle,
        }

    def files(self) -> Iterator[tuple[str, str]]:
        """One at a time, so that none stays in memory."""
        for path in sorted(_ASSETS.iterdir()):
            yield path.name, path.read_text(encoding="utf-8")
        yield search.FILE, search.script(self._matrix, self._answers)
        yield support.FILE, self._record.render()
        if self._past.updated:
            yield history.FILE, self._past.render()
        yield "index.html", self._index()
        yield "lanes.html", self._lanes()
        yield "guide.html", self._page("guide")
        for minor in self._matrix.minors:
            yield f"airflow-{minor}.html", self._minor(minor)
        for by_minor in self._answers.values():
            for answer in by_minor.values():
                page = self._page("provider", root="../", answer=answer, by_minor=by_minor)
                yield f"providers/{answer.name}.html", page
        for cell in self._cells:
            yield f"cells/{cell.name}.html", self._cell(cell)
        for name, badge in self._badges():
            yield f"badges/{name}.svg", badge

    def _badges(self) -> Iterator[tuple[str, str]]:
        matrix = self._matrix
        locked = [cell for cell in self._cells if cell.lane is LOCKED]
        for minor, airflow in matrix.minors.items():
            column = self._entries_of(cell for cell in locked if cell.minor == minor)
            yield f"airflow-{minor}", badges.for_minor(airflow, column)
        for tier in matrix.tiers:
            rows = self._entries_of(cell for cell in locked if cell.tier(matrix) == tier)
            yield f"tier-{tier}", badges.for_tier(tier, rows)
        for by_minor in self._answers.values():
            for answer in by_minor.values():
                yield f"providers/{answer.name}", _badge(answer.provider, answer, answer.entry)
        for cell in self._cells:
            name = cell.provider if cell.lane is LOCKED else f"{cell.provider} ({cell.lane.name})"
            yield f"cells/{cell.name}", _badge(name, self._answer(cell), self._entries[cell.name])

    def _index(self) -> str:
        def links(by_minor: Mapping[str, Answer]) -> Iterator[tuple[str, Link]]:
            for minor, answer in by_minor.items():
                if entry := answer.entry:
                    page, warnings = f"providers/{answer.name}.html", tuple(answer.warnings)
                    yield minor, Link(page, entry, answer.coverage(entry), warnings)

        return self._page(
            "index",
            rows=[Row(by_minor, dict(links(by_minor))) for by_minor in self._answers.values()],
            entries=self._entries,
            past=self._past,
            problems=self._problems,
        )

    def _lanes(self) -> str:
        grids = {
            lane: self._rows((c for c in self._cells if c.lane is lane), lambda cell: cell.minor)
            for lane in LANES.values()
        }
        return self._page("lanes", grids=grids, entries=self._record.cells)

    def _minor(self, minor: str) -> str:
        cells = [cell for cell in self._cells if cell.minor == minor]
        return self._page(
            "minor",
            minor=minor,
            columns=list(dict.fromkeys(cell.lane for cell in cells)),
            rows=self._rows(cells, lambda cell: cell.lane.name),
            causes=by_cause(self._entries_of(cells)),
            entries=self._entries,
            shown=self._entries_of(cells),
        )

    def _cell(self, cell: Cell) -> str:
        entry = self._entries[cell.name]
        return self._page(
            "cell",
            root="../",
            cell=cell,
            entry=entry,
            answer=self._answer(cell),
            result=entry.details_in(self._results.get(cell.name)),
            problem=self._problems.get(cell.name),
            track=self._past.cells.get(cell.name),
        )

    def _page(self, page: str, *, root: str = "", **values: Any) -> str:
        return render(f"{page}.html.j2", page=page, root=root, **self._shared, **values)

    def _answer(self, cell: Cell) -> Answer:
        return self._answers[cell.provider][cell.minor]

    def _entries_of(self, cells: Iterable[Cell]) -> list[Entry]:
        return [self._entries[cell.name] for cell in cells]

    def _rows(self, cells: Iterable[Cell], column: Callable[[Cell], str]) -> list[Row]:
        rows: dict[str, Row] = {}
        for cell in cells:
            row = rows.setdefault(cell.provider, Row(self._answers[cell.provider], {}))
            entry = self._entries[cell.name]
            coverage = self._answer(cell).coverage(entry)
            row.links[column(cell)] = Link(f"cells/{cell.name}.html", entry, coverage)
        return list(rows.values())


def _badge(name: str, answer: Answer, entry: Entry | None) -> str:
    coverage = entry and answer.coverage(entry)
    return badges.for_cell(name, answer.airflow, entry, str(coverage or ""))
