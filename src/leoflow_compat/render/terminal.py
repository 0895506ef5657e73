"""Shows a run: progress as cells finish, then the grid, then each cause once."""

import contextlib
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from leoflow_compat.config import grid
from leoflow_compat.config.lanes import LOCKED
from leoflow_compat.results.causes import CauseGroup, by_cause
from leoflow_compat.results.result import Cause, Result
from leoflow_compat.results.status import totals
from leoflow_compat.text import log_line, plural

_STYLES = {"pass": "green", "known-gap": "yellow", "fail": "bold red", "error": "bold magenta"}
_SHOWN_TESTS = 3
_SHOWN_LINES = 12


class Terminal:
    def __init__(
        self, repeat: Callable[[str], list[str]], kinds: Mapping[str, str] | None = None
    ) -> None:
        """`repeat` gives the command that runs a cell again. `kinds` renames kinds of cause."""
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._repeat = repeat
        self._kinds = kinds or {}

    @contextlib.contextmanager
    def progress(self, total: int) -> Iterator[Callable[[Result], None]]:
        done = 0

        def show(result: Result) -> None:
            nonlocal done
            done += 1
            count = f"[{done:>{len(str(total))}}/{total}] {result.cell:<22} "
            self._console.print(Text.assemble(count, self._status(result), f"  {_summary(result)}"))

        self._console.print(f"Running {plural(total, 'cell')}.")
        if not self._console.is_terminal:
            yield show
            return
        with self._console.status("Working. A first run also downloads packages and servers."):
            yield show

    def conclude(self, results: Sequence[Result]) -> None:
        self._console.print()
        self._console.print(_grid(results), soft_wrap=False)
        services = {(n, s.version, s.backend) for r in results for n, s in r.services.items()}
        for name, version, backend in sorted(services):
            self._console.print(f"Service {name}: {version} ({backend})")
        by_cell = {result.cell: result for result in results}
        for group in by_cause(results):
            self._explain(group, by_cell[next(iter(group.tests))])
        for result in results:
            self._flag(result)
        counts = totals(result.status for result in results)
        reused = sum(result.reused for result in results)
        note = f" {reused} reused; --fresh runs them again." if reused else ""
        self._console.print(f"\nCells: {counts}.{note}", style="bold")

    def _explain(self, group: CauseGroup, first: Result) -> None:
        cause, names = group.cause, set(group.tests[first.cell])
        tests = [test for test in first.failures if test.name in names]
        self._console.print(f"\nCause: {self._kind(cause)}", style="bold red")
        self._quote(cause.message)
        self._console.print(f"  Cells:  {', '.join(group.tests)}")
        for test in tests[:_SHOWN_TESTS]:
            self._console.print(f"  Test:   {log_line(test.name)}")
            self._quote(test.message, indent=10)
        if more := len(tests[_SHOWN_TESTS:]):
            self._console.print(f"  and {more} more in {first.cell}")
        if first.reference and first.reference.other_releases and not cause.missing:
            others = ", ".join(first.reference.other_releases)
            self._console.print(f"  Note:   real Airflow needed other releases: {others}")
        if first.log:
            self._console.print(f"  Log:    {first.log}")
        self._console.print(f"  Repeat: {shlex.join(self._repeat(first.cell))}")

    def _flag(self, result: Result) -> None:
        notes = [f"a known gap now passes; remove it: {reason}" for reason in result.closed_gaps]
        if result.reference and result.reference.status == "unavailable":
            notes.append(result.reference.message)
        if result.reference and result.reference.status == "differs":
            only_there = result.reference.fail_only_there[:10]
            notes += [f"passes on the shim, but not on real Airflow: {t}" for t in only_there]
        for note in notes:
            self._console.print(log_line(f"{result.cell}: {note}"), style="yellow")

    def _quote(self, text: str, indent: int = 2) -> None:
        # The bar keeps a line from being read as a GitHub Actions command.
        lines = list(map(log_line, text.splitlines()))
        for line in lines if len(lines) <= _SHOWN_LINES else [lines[0], *lines[1 - _SHOWN_LINES :]]:
            self._console.print(f"{' ' * indent}| {line[:400]}")

    def _status(self, result: Result) -> Text:
        kind = f" ({self._kind(result.cause)})" if result.status == "fail" and result.cause else ""
        return Text(result.label + kind, style=_STYLES[result.status])

    def _kind(self, cause: Cause) -> str:
        return self._kinds.get(cause.kind, cause.kind)


def _summary(result: Result) -> str:
    parts = [f"{count} {outcome}" for outcome, count in result.tests if count]
    if result.reference and not result.is_red:
        parts.append(f"reference {result.reference.status}")
    when = f"{result.finished:%Y-%m-%d %H:%M} UTC"
    return ", ".join(
        [*parts, f"reused from {when}" if result.reused else f"{result.seconds:.1f} s"]
    )


def _grid(results: Sequence[Result]) -> Table:
    minors = grid.in_order(result.minor for result in results)
    rows: dict[str, dict[str, Text]] = {}
    for result in results:
        name = result.provider + ("" if result.lane == LOCKED.name else f" {result.lane}")
        row = rows.setdefault(name, {})
        # The parts of one suite share a place, in which a red one must show.
        if result.is_red or result.minor not in row:
            row[result.minor] = Text(result.label, _STYLES[result.status])
    table = Table("", *minors, box=None, pad_edge=False, padding=(0, 1))
    for name, row in rows.items():
        table.add_row(name, *(row.get(minor, "-") for minor in minors))
    return table
