"""Runs cells side by side and stores their results. nox and the command both end up here."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from pathlib import Path

from leoflow_compat.config import shards
from leoflow_compat.config.cell import Cell
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.results import parts
from leoflow_compat.results.result import Cause, Result
from leoflow_compat.results.store import ResultStore
from leoflow_compat.run import pipeline
from leoflow_compat.run.options import Options
from leoflow_compat.run.stages import Stages
from leoflow_compat.run.trace import Trace
from leoflow_compat.services.pool import Pool

_TEMPORARY_VENVS_A_BATCH = 24


def run(
    project: Project,
    cells: Sequence[Cell],
    options: Options,
    store: ResultStore,
    on_result: Callable[[Result], None],
) -> list[Result]:
    # Part of a suite, or someone else's provider, must not replace a cell's result.
    if options.pytest_args or not all(cell.lane.published for cell in cells):
        store = ResultStore(store.folder / "partial")
    jobs = [part for cell in cells for part in cell.parts(project.matrix)]
    earlier = {cell.name: store.get(cell.name) for cell in jobs}
    results: dict[str, Result] = {}

    def longest_first(cell: Cell) -> tuple[float, int]:
        known = earlier[cell.name]
        return -known.seconds if known else -float("inf"), -shards.cost(project.matrix, cell)

    with (
        ThreadPoolExecutor(options.jobs or os.cpu_count()) as executor,
        # These close first, which ends the processes that the threads are waiting for.
        Toolchain(project) as tools,
        Pool(project, tools) as pool,
    ):
        stages = Stages(project, tools, pool, options)

        def run_one(cell: Cell) -> Result:
            tools.supervisor.raise_if_stopping()
            trace = Trace()
            found = pipeline.evaluate(stages, cell, earlier[cell.name], trace)
            # Stopping a run breaks the cells that are under way, and that is no result.
            if found.status == "error":
                tools.supervisor.raise_if_stopping()
            return _save(store, found, stages.redactor.log("\n".join(trace.lines)), project.root)

        def run_all(batch: Sequence[Cell]) -> None:
            pending = {executor.submit(run_one, cell) for cell in batch}
            while pending:
                done, pending = wait(pending, timeout=0.2, return_when=FIRST_COMPLETED)
                _stop_with_parent()
                for found in (future.result() for future in done):
                    results[found.cell] = found
                    on_result(found)

        jobs.sort(key=longest_first)
        cached = [cell for cell in jobs if cell.lane.keeps_venv]
        for cell in cached:
            if not (options.reuse and earlier[cell.name]):
                pool.warm(cell.services(project.matrix))
        run_all(cached)
        temporary = [cell for cell in jobs if not cell.lane.keeps_venv]
        for start in range(0, len(temporary), _TEMPORARY_VENVS_A_BATCH):
            with tools.venvs.bounded_downloads(project.matrix.limits.sweep_megabytes):
                run_all(temporary[start : start + _TEMPORARY_VENVS_A_BATCH])
    for cell in cells:
        if cell.name not in results:
            found = [results[part.name] for part in cell.parts(project.matrix)]
            results[cell.name] = parts.join(cell, found, stages.inputs.shim)
            store.save(results[cell.name])
    return [results[cell.name] for cell in cells]


def _save(store: ResultStore, found: Result, log: str, root: Path) -> Result:
    try:
        if not found.reused:
            path = store.save_log(found, log)
            found = found.model_copy(update={"log": str(path.relative_to(root))})
        store.save(found)
    except CompatError as error:
        cause = Cause(
            kind="infrastructure", message=f"{error} The earlier result, if any, is kept."
        )
        return found.model_copy(update={"status": "error", "cause": cause, "log": None})
    return found


def _stop_with_parent() -> None:
    """nox names itself here, so that killing nox stops the run too."""
    parent = os.environ.get("LEOFLOW_COMPAT_PARENT")
    if parent and parent != str(os.getppid()):
        raise KeyboardInterrupt
