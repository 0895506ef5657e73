"""Gives each of a provider's classes a level, from what a cell's process recorded of it."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.lanes import Evidence, PinSource
from leoflow_compat.config.matrix import Matrix
from leoflow_compat.packages.distributions import Distribution
from leoflow_compat.packages.lockfile import SHIM
from leoflow_compat.results.classes import ClassEvidence, strength, strongest
from leoflow_compat.results.result import TestOutcome
from leoflow_compat.run.suite import CLASS_FOLDERS, class_modules

_CONNECTION_TYPE = re.compile(r"[\w.+-]+")


def is_measured(cell: Cell, matrix: Matrix) -> bool:
    """A level is of the release that goes with the minor, not of the newest or the oldest."""
    is_of_minor = cell.lane.pins not in (PinSource.NEWEST, PinSource.FLOOR)
    return cell.lane.published and is_of_minor and cell.distribution(matrix) != SHIM


def settings(log: Path, packages: Iterable[str], *, has_tests: bool) -> str:
    """For incell/leoflow_work.py. A class may inherit its work from any provider's."""
    starts = ["airflow.providers." if name == "airflow" else f"{name}." for name in packages]
    return json.dumps(
        {"log": str(log), "packages": starts, "folders": CLASS_FOLDERS, "has_tests": has_tests}
    )


def read(
    log: str,
    outcomes: Iterable[TestOutcome],
    provider: Distribution,
    evidence: Evidence,
    *,
    has_services: bool,
) -> list[ClassEvidence]:
    """`evidence` is the cell's, which is that of its weakest service."""
    passed = {test.name for test in outcomes if test.outcome == "passed"}
    # Another provider's class has cells of its own, which may hold another release of it.
    own = set(class_modules(provider))
    offline = min(evidence, "unit tests", key=strength) if has_services else evidence

    def level(found: dict[str, Any]) -> Evidence:
        if "imports" in found:
            return "imports only" if found["imports"] else "does not import"
        return evidence if found["connected"] else offline

    return strongest(
        ClassEvidence(
            found["module"],
            found["name"],
            found["kind"],
            tuple(filter(_CONNECTION_TYPE.fullmatch, found["connection_types"])),
            level(found),
        )
        for found in _records(log, passed)
        if found["module"] in own
    )


def _records(log: str, passed: set[str]) -> Iterator[dict[str, Any]]:
    # A line with no newline after it was cut short by the end of the process.
    for record in map(json.loads, log.split("\n")[:-1]):
        if record["test"] is None or record["test"] in passed:
            yield from record["classes"]
