"""A folder of results. They are read one at a time, so that they are never all in memory."""

import os
from pathlib import Path

from leoflow_compat.errors import CompatError
from leoflow_compat.results.result import Cause, Result, TestOutcome
from leoflow_compat.system.storage import write_atomically


class ResultStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._problems: dict[str, str | None] = {}
        self._causes: dict[Cause, Cause] = {}

    def cells(self) -> list[str]:
        """Those that have a file, readable or not."""
        return sorted(path.stem for path in self.folder.glob("*.json"))

    def get(self, cell: str) -> Result | None:
        """None if the cell has no result, or one that `problem` says is unreadable."""
        path = self.folder / f"{cell}.json"
        self._problems[cell] = None
        if not os.path.lexists(path):
            return None
        try:
            found = Result.load(path)
            if found.cell != cell:
                raise CompatError(f"{path} holds the result of {found.cell}.")
        except CompatError as error:
            # The site publishes problems, so they hold no folder of this machine.
            self._problems[cell] = str(error).replace(f"{self.folder}/", "")
            return None
        return found.model_copy(update={"cases": list(map(self._sharing_cause, found.cases))})

    def problem(self, cell: str) -> str | None:
        """Why the cell's file cannot be read. It starts with the file's name."""
        if cell not in self._problems:
            self.get(cell)
        return self._problems[cell]

    def problems(self) -> dict[str, str]:
        return {cell: problem for cell in self.cells() if (problem := self.problem(cell))}

    def save(self, result: Result) -> None:
        result.save(self.folder / f"{result.cell}.json")
        self._problems[result.cell] = None

    def save_log(self, result: Result, log: str) -> Path:
        path = self.folder / "logs" / f"{result.cell}.log"
        write_atomically(path, log)
        if result.is_red:
            # The next run must not erase the only trace of a fault that comes and goes.
            write_atomically(path.with_suffix(".last-red.log"), log)
        return path

    def _sharing_cause(self, case: TestOutcome) -> TestOutcome:
        """One break can fail every test, and the support record keeps the cause of each."""
        if case.cause is None:
            return case
        return case.model_copy(update={"cause": self._causes.setdefault(case.cause, case.cause)})
