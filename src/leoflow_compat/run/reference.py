"""Keeps runs on real Airflow. Their inputs leave out the shim, so one serves many shim edits."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from leoflow_compat import operator_cases, wire
from leoflow_compat.config.project import PACKAGE
from leoflow_compat.errors import CompatError
from leoflow_compat.results.record import Stored
from leoflow_compat.results.result import TestOutcome
from leoflow_compat.run.environment import IN_CELL
from leoflow_compat.system.storage import digest, digest_files

_IRRELEVANT_INPUTS = ("shim", "harness", "gaps")


class ReferenceRun(Stored):
    cases: list[TestOutcome]
    other_releases: list[str]
    """Those that Airflow needed in place of the cell's own."""


class ReferenceCache:
    def __init__(self, folder: Path, pytest_args: Sequence[str]) -> None:
        self._folder = folder
        self._pytest_args = pytest_args

    def get(self, cell: str, inputs: Mapping[str, str]) -> ReferenceRun | None:
        try:
            return ReferenceRun.load(self._path(cell, inputs))
        except CompatError:
            return None

    def save(self, cell: str, inputs: Mapping[str, str], run: ReferenceRun) -> None:
        """A failure may be chance, so it is never kept to excuse or blame a later run."""
        path = self._path(cell, inputs)
        # A departure is meant to fail on real Airflow.
        if all(case.departure for case in run.cases if case.outcome == "failed"):
            run.save(path)
        else:
            path.unlink(missing_ok=True)

    def _path(self, cell: str, inputs: Mapping[str, str]) -> Path:
        relevant = {name: value for name, value in inputs.items() if name not in _IRRELEVANT_INPUTS}
        return self._folder / f"{digest(cell, relevant, self._in_cell, self._pytest_args)}.json"

    @cached_property
    def _in_cell(self) -> str:
        """The part of the harness that can change how a test goes on real Airflow."""
        return digest_files(
            PACKAGE, [IN_CELL, Path(operator_cases.__file__).parent, Path(wire.__file__)]
        )
