"""Joins the results of a large suite's parts, which may come from several shards or runs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.matrix import Matrix
from leoflow_compat.packages.shim_source import ShimSource
from leoflow_compat.results.classes import strongest
from leoflow_compat.results.reach import Reach
from leoflow_compat.results.record import Record
from leoflow_compat.results.result import Reference, Result
from leoflow_compat.results.store import ResultStore

_WORST_FIRST = ("fail", "error", "known-gap", "pass")
R = TypeVar("R", bound=Record)


def join_stored(
    cells: Iterable[Cell], matrix: Matrix, store: ResultStore, shim: ShimSource
) -> None:
    """Save the result of each split cell whose parts are all there, and all of the same inputs."""
    for cell in cells:
        if (parts := cell.parts(matrix)) == [cell]:
            continue
        found = [result for part in parts if (result := store.get(part.name))]
        inputs = [result.inputs | {"shim": ""} for result in found if result.holds_for(shim)]
        if len(inputs) == len(parts) and all(each == inputs[0] for each in inputs):
            store.save(join(cell, found, shim))


def join(cell: Cell, parts: Sequence[Result], shim: ShimSource) -> Result:
    """The worst part gives the status, the cause and the log."""
    worst = min(parts, key=lambda part: _WORST_FIRST.index(part.status))
    stages: Counter[str] = Counter()
    for part in parts:
        stages.update(part.stages)
    paths = {path for part in parts if part.reach for path in part.reach.paths}
    rated = [part.rates for part in parts if part.rates]
    is_closed = {gap for part in parts for gap in part.closed_gaps}
    return worst.model_copy(
        update={
            "cell": cell.name,
            "cases": sorted((c for part in parts for c in part.cases), key=lambda c: c.name),
            "tests": _total([part.tests for part in parts]),
            "classes": strongest(each for part in parts for each in part.classes),
            "rates": {n: _total([each[n] for each in rated]) for n in (rated[0] if rated else ())},
            "reference": _reference([part.reference for part in parts]),
            "closed_gaps": sorted(is_closed - {c.gap for part in parts for c in part.cases}),
            "inputs": worst.inputs | {"shim": shim.digest},
            "reach": Reach.for_paths(paths, shim),
            "finished": min(part.finished for part in parts),
            "seconds": round(sum(part.seconds for part in parts), 2),
            "stages": {name: round(seconds, 2) for name, seconds in stages.items()},
            "reused": all(part.reused for part in parts),
        }
    )


def _total(counts: Sequence[R]) -> R:
    kind = type(counts[0])
    return kind(**{name: sum(getattr(each, name) for each in counts) for name in kind.model_fields})


def _reference(parts: Sequence[Reference | None]) -> Reference | None:
    known = [part for part in parts if part]
    if len(known) < len(parts):
        return None
    worst = min(known, key=lambda part: ("unavailable", "differs", "confirmed").index(part.status))
    return worst.model_copy(
        update={
            "tests": _total([part.tests for part in known]),
            "fail_only_there": sorted(name for part in known for name in part.fail_only_there),
        }
    )
