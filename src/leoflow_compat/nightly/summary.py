"""Merges the shards' results into the history, and words what a run found."""

import re
from collections.abc import Mapping

from leoflow_compat.config.cell import every_cell
from leoflow_compat.config.document import read_text
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.nightly import verdicts
from leoflow_compat.nightly.folder import NightlyFolder, NightlyOutcome, NightlyPlan
from leoflow_compat.render import junit
from leoflow_compat.render.site import pages
from leoflow_compat.render.templating import render
from leoflow_compat.results import history, parts, support
from leoflow_compat.results.comparison import Change, Comparison
from leoflow_compat.results.history import CellHistory, History
from leoflow_compat.results.merge import Merger
from leoflow_compat.results.status import GREEN, LABELS, totals
from leoflow_compat.results.store import ResultStore
from leoflow_compat.results.support import Support
from leoflow_compat.system.storage import remove, write_atomically
from leoflow_compat.text import first_lines, printable

# GitHub takes 65,536 characters in an issue or a comment, and 1 MiB in a step's summary.
_ISSUE_BYTES, _DRIFT_BYTES, _SUMMARY_BYTES = 48_000, 15_000, 900_000


def report(project: Project, nightly: NightlyFolder, run_url: str) -> tuple[Comparison, str]:
    """Write the new history, the site and the run's reports. Gives the changes and the summary."""
    plan, earlier = nightly.plan(), history.load(nightly.previous)
    if earlier.updated and earlier.updated > plan.started:
        raise CompatError("A later run is already in the history. Start a new run instead.")
    cells = {part.whole.name: part.whole for part in nightly.cells(plan.shards)}
    planned, merger = list(cells), Merger(project)
    names = [cell.name for cell in every_cell(project)]
    arrived, drift = ResultStore(nightly.results), _drift(nightly)
    parts.join_stored(cells.values(), project.matrix, arrived, merger.shim)
    tracks, changes = history.advance(earlier.cells, plan.started, planned, arrived)
    later = History(
        updated=plan.started,
        drift=earlier.drift if drift is None else drift,
        cells={name: tracks[name] for name in names if name in tracks},
    )
    known = verdicts.known(project, merger, nightly.previous, earlier)
    latest = _save_results(nightly, later, set(planned), arrived)
    record = verdicts.with_lost_cells(merger.merge(known, latest), later, latest)
    record.save(nightly.history / support.FILE)
    # Written last, so that a history that has this file is whole.
    later.save(nightly.history / history.FILE)
    problems = {cell: problem for cell in planned if (problem := arrived.problem(cell))}
    pages.build(project, project.root / "site", record, latest, later, problems)

    # The run's own reports tell of this run alone.
    entries = {entry.cell: entry for entry in merger.merge(Support(), latest).cells}
    comparison = Comparison(changes=changes, unreadable=list(problems.values()))
    facts = {"plan": plan, "comparison": comparison, "run_url": run_url}
    summary = render(
        "summary.md.j2",
        **facts,
        totals=totals(entries[cell].status for cell in planned),
        lost_shards=_lost_shards(plan, arrived),
        compared_with=earlier.updated,
    )
    drift_section = render("drift.md.j2", drift=later.drift, checked=drift is not None)
    summary = f"{first_lines(summary, _SUMMARY_BYTES)}\n{drift_section}"
    troubles = [track.trouble for track in later.cells.values() if track.trouble]
    lost = [cell for cell, track in later.cells.items() if track.is_lost]
    never_run = len(names) - len(later.cells)
    issue = render("issue.md.j2", **facts, troubles=troubles, lost=lost, never_run=never_run)
    news = Comparison(changes=[c for c in changes if _is_news(c, earlier)])
    new_drift = bool(later.drift) and later.drift != earlier.drift
    comment = render("news.md.j2", comparison=news, new_drift=new_drift)
    outcome = NightlyOutcome(
        started=plan.started,
        failures=[_failure(c, problems) for c in changes if c.after not in GREEN],
        state="trouble" if troubles or lost or later.drift else "unknown" if never_run else "clear",
        issue=f"{first_lines(issue, _ISSUE_BYTES)}\n{drift_section}",
        news=first_lines(comment, _ISSUE_BYTES).strip(),
    )
    write_atomically(nightly.out / "summary.md", summary)
    comparison.save(nightly.out / "comparison.json")
    outcome.save(nightly.out / "outcome.json")
    junit.write(nightly.out / "junit.xml", (entries[cell] for cell in planned), latest)
    return comparison, summary


def _save_results(
    nightly: NightlyFolder, later: History, planned: set[str], arrived: ResultStore
) -> ResultStore:
    """Store each cell's latest result. A lost cell keeps only its entry in the record."""
    carried = ResultStore(nightly.previous / "results")
    latest = ResultStore(nightly.history / "results")
    remove(nightly.history)
    for cell in later.cells:
        if found := (arrived if cell in planned else carried).get(cell):
            latest.save(found)
    return latest


def _drift(nightly: NightlyFolder) -> str | None:
    """None if drift was not checked, which is not the same as there being none."""
    try:
        markdown = printable(read_text(nightly.drift)).strip()
    except CompatError:
        return None
    # It comes as Markdown from another job, and may not mention anyone or embed anything.
    markdown = re.sub(r"[<@]|!(?=\[)", lambda found: f"&#{ord(found[0])};", markdown)
    return first_lines(markdown, _DRIFT_BYTES)


def _lost_shards(plan: NightlyPlan, arrived: ResultStore) -> list[int]:
    present = set(arrived.cells())
    return [number for number, cells in enumerate(plan.shards, 1) if present.isdisjoint(cells)]


def _is_news(change: Change, earlier: History) -> bool:
    """Editing an issue notifies nobody, so what has just gone wrong gets a comment too."""
    track = earlier.cells.get(change.cell, CellHistory())
    if change.kind == "not-run":
        return not track.is_lost
    return change.kind == "broken" or (change.kind in ("flaky", "error") and not track.trouble)


def _failure(change: Change, problems: Mapping[str, str]) -> str:
    why = change.cause.message if change.cause else "It left no result."
    return f"{change.cell}: {LABELS[change.after]}. {problems.get(change.cell, why)}"
