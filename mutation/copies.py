"""The venvs in which faults are planted, one fault at a time in each."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

from leoflow_compat.config.project import Project
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.upkeep.recording import core_cells
from mutation.suites import Suite

ROOT = Path(__file__).parents[1]
WORK = ROOT / ".nox" / "mutation"
Item = TypeVar("Item")
Done = TypeVar("Done")


class Copies:
    """A copy of both suites for each job. The core cell is the first of the two."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._free: SimpleQueue[list[Suite]] = SimpleQueue()
        project = Project(ROOT)
        cell = core_cells(project)[-1]
        with Toolchain(project) as tools:
            wheel = tools.wheels.get(cell.airflow)
            for job in range(jobs):
                core = Suite(ROOT, f"smoke/{cell.provider}", WORK / f"core-{job}")
                tests = Suite(ROOT, "shim/tests", WORK / f"tests-{job}")
                core.install(wheel, ROOT / cell.lockfile)
                tests.install(wheel, ROOT / "shim" / "tests" / "requirements.txt")
                self._free.put([core, tests])
        self.files = [*core.files, *tests.files]
        self.sources = {
            str(path.relative_to(core.site)): path.read_text("utf-8")
            for path in sorted(core.site.glob("airflow/**/*.py"))
        }

    def map(self, work: Callable[[list[Suite], Item], Done], items: list[Item]) -> Iterator[Done]:
        def with_a_copy(item: Item) -> Done:
            suites = self._free.get()
            try:
                return work(suites, item)
            finally:
                self._free.put(suites)

        with ThreadPoolExecutor(self._jobs) as executor:
            yield from executor.map(with_a_copy, items)
