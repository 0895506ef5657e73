"""Reports for 2,000 cells against 200. The results are copies of one real result."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench import timing
from bench.timing import BIN
from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select
from leoflow_compat.results.inputs import Inputs
from leoflow_compat.results.result import Identity, Result
from leoflow_compat.results.store import ResultStore
from leoflow_compat.system.storage import write_atomically


def measure(folder: Path, rounds: int) -> Iterator[str]:
    timing.run([BIN / "leoflow-compat", "run", "sqlite-3.2"], folder)
    real = Result.load(Project(folder).results / "sqlite-3.2.json")
    roots = [_project(folder / str(cells), cells, real) for cells in (200, 2000)]
    for command in ("report", "site"):
        sides = [partial(timing.run, [BIN / "leoflow-compat", command], root) for root in roots]
        few, many = timing.medians(sides, rounds)
        name = f"`{command}`, 2,000 cells / 200"
        yield timing.within(name, few.seconds, many.seconds, "s", 10)
        met = many.megabytes < 300
        yield timing.row(name, few.megabytes, many.megabytes, "MB", "-", "under 300 MB", met)


def _project(root: Path, cells: int, real: Result) -> Path:
    lines = ['python = "3.11"', 'tiers = { official = ["all"] }']
    for minor in range(5):
        lines += ["[[airflow]]", f'version = "3.{minor}.0"', "released = 2026-01-01T00:00:00Z"]
    pins = "".join(f"{name}=={version}\n" for name, version in real.packages.items())
    for name in (f"p{number}" for number in range(cells // 5)):
        lines += [f"[providers.{name}]", 'tier = "official"']
        write_atomically(root / "smoke" / name / "test_it.py", "")
        for minor in range(5):
            write_atomically(root / "locks" / f"3.{minor}" / f"{name}.txt", pins)
    write_atomically(root / "matrix.toml", "\n".join(lines))
    project = Project(root)
    inputs = Inputs(project)
    for cell in select(project, []):
        own = dict(Identity.for_cell(cell, project.matrix)) | {"inputs": inputs.from_sources(cell)}
        ResultStore(project.results).save(real.model_copy(update=own))
    return root
