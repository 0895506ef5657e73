"""The official tier through `nox`, against the ordinary noxfile in baseline.py."""

import json
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from bench import timing
from bench.timing import BIN
from leoflow_compat.config.cell import Cell
from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select
from leoflow_compat.operator_cases.loading import load_calls
from leoflow_compat.packages.resolver import committed_lockfile
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.packages.wheel import Wheels
from leoflow_compat.results.result import Result
from leoflow_compat.system.cache import Cache
from leoflow_compat.system.storage import remove
from leoflow_compat.system.supervisor import make_reachable

ONE_CELL = "postgres-3.2"
LOADED_BY_ALL = "shim/src/airflow/exceptions.py"
LOADED_BY_FEW = "shim/src/airflow/_leoflow/google.py"


def measure(folder: Path, rounds: int, selection: Sequence[str] = ()) -> Iterator[str]:
    """`selection` narrows the official tier, and must keep `ONE_CELL`."""
    root = timing.checkout(folder)
    # Downloads are shared and warm. Everything else that the harness caches is this run's own.
    os.environ.setdefault("UV_CACHE_DIR", str(Project(root).cache / "uv"))
    os.environ["LEOFLOW_COMPAT_CACHE"] = str(Project(root).cache / "bench")
    project = Project(root)
    cache = project.cache
    make_reachable(cache)
    cells = [cell for cell in select(project, selection) if cell.lane.runs_smoke_tests]
    names = [cell.name for cell in cells]

    def nox(*arguments: str) -> timing.Cost:
        return timing.run([BIN / "nox", *arguments], root)

    baseline = partial(nox, "-f", "bench/baseline.py", "--envdir", str(cache / "baseline"), "-r")

    def compare(before: Callable[[], None], count: int) -> list[float]:
        def theirs() -> timing.Cost:
            before()
            return baseline("-j", "auto")

        ours = partial(nox, "-s", "matrix", "--", *names)
        return [cost.seconds for cost in timing.medians([theirs, ours], count)]

    def remove_venvs() -> None:
        remove(cache / "baseline", cache / "venvs", cache / "bytecode", project.results)

    def edit(path: str) -> None:
        (root / path).write_text(f"{(root / path).read_text()}# {time.time()}\n")
        _write_plan(root, cells, cache / "baseline-wheels")

    def bare_pytest() -> timing.Cost:
        baseline("-s", ONE_CELL)
        return timing.Cost(float((root / "bench" / f"{ONE_CELL}.seconds").read_text()), 0)

    rows: dict[str, tuple[Callable[[], None], int]] = {
        "no venvs yet": (remove_venvs, 4),
        "after an edit to a shim file that every cell loads": (partial(edit, LOADED_BY_ALL), 3),
        "after an edit to the shim's Google credentials": (partial(edit, LOADED_BY_FEW), 20),
        "nothing changed": (lambda: None, 50),
    }
    try:
        compare(partial(edit, LOADED_BY_ALL), 1)
        for title, (before, goal) in rows.items():
            theirs, ours = compare(before, rounds)
            yield timing.smaller(f"{len(cells)} cells, {title}", theirs, ours, "s", goal)
            yield _profile(project, names)
        # "Again" means in a venv that already holds the last edit.
        nox("-s", ONE_CELL)
        bare, whole = timing.medians([bare_pytest, partial(nox, "-s", ONE_CELL)], 5 * rounds)
        title = f"`nox -s {ONE_CELL}` again / its bare pytest process"
        yield timing.within(title, bare.seconds, whole.seconds, "s", 1.5)
        yield _profile(project, [ONE_CELL])
    finally:
        shutil.rmtree(cache, ignore_errors=True)


def _profile(project: Project, cells: Sequence[str]) -> str:
    """How many cells the last run ran, and where they spent their time, added up over the cores."""
    results = [Result.load(project.results / f"{cell}.json") for cell in cells]
    ran = [result for result in results if not result.reused]
    stages: dict[str, float] = defaultdict(float)
    for result in ran:
        for stage, seconds in result.stages.items():
            stages[stage] += seconds
    spent = ", ".join(f"{stage} {seconds:.2f} s" for stage, seconds in stages.items())
    return f"| ... of which we ran {len(ran)} | | {spent} | | | |"


def _write_plan(root: Path, cells: Sequence[Cell], wheel_cache: Path) -> None:
    """Hand the baseline its wheels, operator cases and server builds, at no cost to it."""
    project = Project(root)
    with Toolchain(project) as tools:
        programs = {
            name: str(tools.conda.prefix(project.matrix.services[name].conda) / "bin")
            for name in ("postgres", "mysql", "redis")
        }
        builds = {
            cell.name: tools.venvs.build_settings(committed_lockfile(project, cell))
            for cell in cells
        }
        # The harness is to build its own wheels while it is timed.
        wheels = Wheels(
            tools.uv, Cache(wheel_cache, tools.supervisor), project.shim, project.extras
        )
        plan = {
            cell.name: {
                "provider": cell.provider,
                "lock": str(cell.lockfile),
                "wheel": str(wheels.get(cell.airflow)),
                "build": builds[cell.name],
                "programs": programs.get(cell.provider),
                "calls": load_calls(project.source("smoke", cell.provider)),
            }
            for cell in cells
        }
    (root / "bench" / "plan.json").write_text(json.dumps(plan))
