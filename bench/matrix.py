"""The official tier through `nox`, against the ordinary noxfile in baseline.py."""

import json
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import timing
from bench.timing import BIN
from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select
from leoflow_compat.operator_cases.loading import load_calls
from leoflow_compat.packages.resolver import committed_lockfile
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.packages.wheel import Wheels
from leoflow_compat.results.result import Result
from leoflow_compat.system.cache import Cache
from leoflow_compat.system.supervisor import make_reachable


def measure(folder: Path, rounds: int) -> Iterator[str]:
    root = timing.checkout(folder)
    # Downloads are shared and warm. Everything else that the harness caches is this run's own.
    os.environ.setdefault("UV_CACHE_DIR", str(Project(root).cache / "uv"))
    os.environ["LEOFLOW_COMPAT_CACHE"] = str(Project(root).cache / "bench")
    cache = Project(root).cache
    make_reachable(cache)

    def compare(theirs: str, ours: str, before: Callable[[], None], count: int) -> list[float]:
        def baseline() -> timing.Cost:
            before()
            options = ["-f", "bench/baseline.py", "--envdir", str(cache / "baseline"), "-r"]
            return timing.run([BIN / "nox", *options, *theirs.split()], root)

        sides = [baseline, lambda: timing.run([BIN / "nox", *ours.split()], root)]
        return [cost.seconds for cost in timing.medians(sides, count)]

    def remove_venvs() -> None:
        for part in ("baseline", "venvs", "bytecode"):
            shutil.rmtree(cache / part, ignore_errors=True)
        shutil.rmtree(root / "reports" / "results", ignore_errors=True)

    def edit_shim() -> None:
        with (root / "shim/src/airflow/exceptions.py").open("a") as file:
            file.write(f"# {time.time()}\n")
        _write_plan(root, cache / "baseline-wheels")

    everything, one = ("-j auto", "-s matrix"), ("-s postgres-3.2", "-s postgres-3.2")
    try:
        compare(*everything, edit_shim, 1)
        theirs, ours = compare(*everything, remove_venvs, rounds)
        yield timing.smaller("25 cells, no venvs yet", theirs, ours, "s", 2)
        yield _profile(root, "*")
        theirs, ours = compare(*everything, edit_shim, rounds)
        yield timing.smaller("25 cells after a one-line shim edit", theirs, ours, "s", 3)
        yield _profile(root, "*")
        theirs, ours = compare(*one, lambda: None, 3 * rounds)
        yield timing.smaller("`nox -s postgres-3.2` again", theirs, ours, "s", 2)
        yield _profile(root, "postgres-3.2")
        theirs, ours = compare(*everything, lambda: None, rounds)
        yield timing.smaller("25 cells, nothing changed", theirs, ours, "s", 20)
    finally:
        shutil.rmtree(cache, ignore_errors=True)


def _profile(root: Path, cells: str) -> str:
    """Where the last run's cells spent their time, added up over the cores."""
    stages: dict[str, float] = defaultdict(float)
    for path in Project(root).results.glob(f"{cells}.json"):
        for stage, seconds in Result.load(path).stages.items():
            stages[stage] += seconds
    spent = ", ".join(f"{stage} {seconds:.2f} s" for stage, seconds in stages.items())
    return f"| ... our cells' own time | | {spent} | | | |"


def _write_plan(root: Path, wheel_cache: Path) -> None:
    """Hand the baseline its wheels, operator cases and server builds, at no cost to it."""
    project = Project(root)
    with Toolchain(project) as tools:
        cells = select(project, [])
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
