"""Pairs the tests of two runs whose parameters differ by chance, as a new key or id does."""

from collections import defaultdict
from collections.abc import Sequence

from leoflow_compat.results.result import TestOutcome


def named_as_on_shim(
    airflow: Sequence[TestOutcome], shim: Sequence[TestOutcome]
) -> list[TestOutcome]:
    """Where one function has as many unmatched cases on each side, those are the same cases.

    Which is which is unknown, so the pairs are the worst for the shim: its failures go with
    Airflow's passes first.
    """
    here, there = _unmatched(shim, airflow), _unmatched(airflow, shim)
    names = {
        theirs.name: ours.name
        for function, cases in there.items()
        if len(cases) == len(here[function])
        for theirs, ours in zip(cases, reversed(here[function]), strict=True)
    }
    return [
        case.model_copy(update={"name": names[case.name]}) if case.name in names else case
        for case in airflow
    ]


def _unmatched(
    cases: Sequence[TestOutcome], others: Sequence[TestOutcome]
) -> dict[str, list[TestOutcome]]:
    """By function, with the passes first."""
    matched = {case.name for case in others}
    found = defaultdict(list)
    for case in sorted(cases, key=lambda case: case.outcome != "passed"):
        function, bracket, _ = case.name.partition("[")
        if bracket and case.name not in matched:
            found[function].append(case)
    return found
