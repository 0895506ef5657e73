"""Renders the support record as Markdown: reports/, and the tables in the docs."""

import re
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from leoflow_compat.config.cell import every_cell
from leoflow_compat.config.document import read_text
from leoflow_compat.config.lanes import LANES, LOCKED, SWEEP, UPSTREAM
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.render.templating import render
from leoflow_compat.results import class_table, classes, conflict, parts, support
from leoflow_compat.results.merge import Merger
from leoflow_compat.results.store import ResultStore
from leoflow_compat.results.support import Entry, Support
from leoflow_compat.system.storage import remove, write_atomically

START, END = "<!-- support-table:start -->", "<!-- support-table:end -->"
_SIGNATURE = b"Written by `nox -s report`"
_LANE_PAGES = {"providers.md": SWEEP, "upstream.md": UPSTREAM}
_EMBEDDED = {"README.md": "short.md.j2", "docs/support.md": "docs.md.j2"}


def pages(project: Project, record: Support) -> dict[Path, str]:
    """Every generated file, and what it should hold."""
    matrix = project.matrix
    view = _View(record)
    page = partial(render, view=view, matrix=matrix, levels=classes.LEVELS, kinds=classes.KINDS)
    files = {
        project.reports / support.FILE: record.render(),
        project.reports / "README.md": page("overall.md.j2"),
        **record.class_files(project.reports),
    }
    for minor, airflow in matrix.minors.items():
        text = page("minor.md.j2", minor=minor, airflow=airflow)
        files[project.reports / f"airflow-{minor}.md"] = text
    for name, lane in _LANE_PAGES.items():
        if view.lane(lane.name):
            files[project.reports / name] = page(f"{name}.j2")
    for name, template in _EMBEDDED.items():
        path = project.root / name
        # A README of the user's own, in the folder they happen to run in, has no markers.
        if path.exists() and START.encode() in path.read_bytes():
            before, _, rest = read_text(path).partition(START)
            if END not in rest:
                raise CompatError(f"{path}: {START} has no {END} after it. Put it back.")
            files[path] = f"{before}{START}\n{page(template)}{END}{rest.partition(END)[2]}"
    return files


def update(project: Project, *, write: bool) -> tuple[list[Path], list[str]]:
    """The files that were out of date, and the results that could not be read.

    Without `write` no result is read, so the answer is the same in every clone.
    """
    tables = {path: _SIGNATURE in path.read_bytes() for path in project.reports.glob("*.md")}
    if any(tables.values()) and not (project.reports / support.FILE).exists():
        raise CompatError(
            f"{project.reports / support.FILE} is missing, and it holds the tables' verdicts. "
            f"Restore it with `git checkout HEAD -- reports/{support.FILE}`, "
            "or delete the tables beside it to start anew."
        )
    merger, results = Merger(project), ResultStore(project.results) if write else None
    earlier = _resolved(project, merger) if write else support.published(project)
    if results:
        parts.join_stored(every_cell(project), project.matrix, results, merger.shim)
    record = merger.merge(earlier, results)
    cells = [entry.for_commit() for entry in record.cells]
    files = pages(project, record.model_copy(update={"cells": cells}))
    changed = [path for path, text in files.items() if not path.exists() or read_text(path) != text]
    if foreign := [path for path in changed if tables.get(path) is False]:
        raise CompatError(f"{foreign[0]} is not a generated table. Move it, or run elsewhere.")
    pattern = re.compile(r"airflow-\d+\.\d+\.md|providers\.md|upstream\.md")
    ours = [path for path, is_ours in tables.items() if is_ours and pattern.fullmatch(path.name)]
    class_files = project.reports.glob(f"{class_table.FOLDER}/*.tsv")
    ours += [path for path in class_files if class_table.HEADER.encode() in path.read_bytes()]
    dropped = sorted(set(ours) - set(files))
    if write:
        for path in changed:
            write_atomically(path, files[path])
        remove(*dropped)
    return [*changed, *dropped], list(results.problems().values()) if results else []


def _resolved(project: Project, merger: Merger) -> Support:
    """The published record; after a merge conflict, the best of its two sides."""
    try:
        return support.published(project)
    except conflict.ConflictError:
        path = project.reports / support.FILE
        sides = conflict.sides(path.read_bytes())
        if any(map(conflict.is_in, sides)):
            raise CompatError(
                f"{path} has a merge conflict whose markers are incomplete. "
                f"Bring them back with `git checkout --merge reports/{support.FILE}`."
            ) from None
        records = (Support.parse(side, path) for side in sides)
        return merger.combine(record.with_classes_from(path.parent) for record in records)


class _View:
    """What the templates ask of the record."""

    def __init__(self, record: Support) -> None:
        self._classes = record.classes()
        self._places = {(e.provider, e.minor, e.lane): e for e in record.cells}
        self._lanes: dict[str, list[Entry]] = defaultdict(list)
        for entry in record.cells:
            self._lanes[entry.lane].append(entry)

    def at(self, provider: str, minor: str, lane: str = LOCKED.name) -> Entry | None:
        return self._places.get((provider, minor, lane))

    def lane(self, *lanes: str, minor: str | None = None) -> list[Entry]:
        return [e for lane in lanes for e in self._lanes[lane] if minor in (None, e.minor)]

    def smoke(self, minor: str | None = None) -> list[Entry]:
        return self.lane(*(name for name in LANES if LANES[name].runs_smoke_tests), minor=minor)

    def evidence(self, provider: str, minor: str, kind: classes.Kind | None = None) -> str:
        return classes.line(self._classes.get(provider, ()), minor, kind) or "-"

    def has_classes(self, provider: str) -> bool:
        return bool(self._classes.get(provider))

    def class_counts(self, minor: str) -> Counter[tuple[str, str]]:
        """By kind and level, over the providers of the sweep."""
        providers = {entry.provider for entry in self.lane(SWEEP.name)}
        found = (each for name in providers for each in self._classes.get(name, ()))
        return Counter((each.kind, each.levels[minor]) for each in found if minor in each.levels)

    def unit_test_gaps(self) -> dict[str, Counter[str]]:
        """For each reason, the tests that it explains in each cell. The commonest comes first."""
        gaps: dict[str, Counter[str]] = defaultdict(Counter)
        for entry in self.lane(UPSTREAM.name):
            # A module that fails to load is listed beside each of its tests.
            for test in (test for test in entry.findings if "::" in test.name and not entry.was):
                if test.gap:
                    gaps[test.gap][entry.cell] += 1
        return dict(sorted(gaps.items(), key=lambda gap: -gap[1].total()))

    def importing(self, minor: str, kind: str) -> tuple[int, int]:
        """Of the providers whose `kind` modules import on Airflow, how many do here too."""
        current = [e for e in self.lane(SWEEP.name, minor=minor) if not e.was]
        rates = [entry.rates[kind] for entry in current if kind in entry.rates]
        whole = [rate for rate in rates if rate.total and rate.airflow == rate.total]
        return sum(rate.shim == rate.total for rate in whole), len(whole)
