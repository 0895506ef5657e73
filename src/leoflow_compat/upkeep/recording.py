"""What the core cell holds the shim to: Airflow's answers, and the names that providers use."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from leoflow_compat.config.cell import Cell, every_cell
from leoflow_compat.config.document import read_toml
from leoflow_compat.config.grid import PROVIDER_PREFIX
from leoflow_compat.config.lanes import LOCKED
from leoflow_compat.config.project import Project
from leoflow_compat.packages.lockfile import SHIM, Pins, pinned
from leoflow_compat.packages.resolver import committed_lockfile
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.run import environment
from leoflow_compat.system.uv import Uv
from leoflow_compat.upkeep import missing_names
from leoflow_compat.upkeep.provider_imports import Import, ImportedName

# These parts of a provider run in Airflow's own services, and never in a task.
_OUTSIDE_TASKS = {"auth_manager", "bundles", "cli", "executors", "log", "plugins", "queues"}
_START, _END = "<!-- departures:start -->", "<!-- departures:end -->"


def core_cells(project: Project) -> list[Cell]:
    """Oldest first."""
    cells = every_cell(project, [LOCKED])
    return [cell for cell in cells if cell.distribution(project.matrix) == SHIM]


def answers(project: Project, tools: Toolchain, cell: Cell) -> str:
    """The shim says what to ask, and real Airflow answers."""
    lock, script = (
        tools.resolver.for_cell(cell),
        project.source("smoke", cell.provider, "record.py"),
    )
    file = tools.supervisor.scratch("record") / "answers"
    steps = [
        ("ask", cell.name, lock, tools.wheels.get(cell.airflow)),
        ("answer", f"{cell.name}.airflow", tools.resolver.for_reference(cell, lock), None),
    ]
    for step, name, pins, wheel in steps:
        home = tools.supervisor.scratch(step)
        with tools.venvs.cached(name, pins, wheel) as venv:
            tools.supervisor.run_or_raise(
                [venv.python, script, step, file],
                doing=f"{step} the questions of {cell.name}",
                limit=project.matrix.limits.cell,
                env=environment.base(venv, home) | {"LEOFLOW_ADDRESSES": "[]"},
            )
    return file.read_text("utf-8")


def departures_page(project: Project, row: str) -> dict[Path, str]:
    """docs/departures.md with its table brought up to date, if the project has that page."""
    page = project.root / "docs" / "departures.md"
    if not page.exists():
        return {}
    entries = read_toml(project.source("smoke", row, "data", "departures.toml"))["departure"]
    rows = [f"| {each['topic']} | {each['reason']} | {len(each['shim'])} |" for each in entries]
    before, _, rest = page.read_text("utf-8").partition(_START)
    table = "\n".join([_START, "| Topic | The shim | Differences |", "|---|---|---|", *rows, _END])
    return {page: before + table + rest.partition(_END)[2]}


def locked_providers(project: Project, minor: str) -> Pins:
    cells = [cell for cell in every_cell(project, [LOCKED]) if cell.minor == minor]
    pins = (pin for cell in cells for pin in committed_lockfile(project, cell).pins.items())
    return {name: pin for name, pin in sorted(pins) if name.startswith(PROVIDER_PREFIX)}


def heading(pins: Pins) -> str:
    return f"# Written by `nox -s record` from {' '.join(pinned(pins))}"


def used_names(uv: Uv, pins: Pins, airflow: str) -> str:
    """A line for each need: the names of which one is enough, and a file that has the need."""
    users: dict[str, str] = {}
    for (_, file), imports in missing_names.imports_of(uv, pins, airflow, []).items():
        if _OUTSIDE_TASKS.isdisjoint(Path(file).parts):
            for need in needs(imports):
                users.setdefault(" or ".join(need), file.removeprefix("airflow/providers/"))
    return "\n".join([heading(pins), *(f"{need} # {users[need]}" for need in sorted(users)), ""])


def needs(imports: Iterable[Import]) -> Iterator[tuple[str, ...]]:
    """Every one of these must have a name that is there. An optional import gives none."""
    for imported in imports:
        if isinstance(imported, ImportedName):
            if not f"{imported.path}.".startswith("airflow.providers."):
                yield (".".join([imported.path, *imported.attributes]),)
        else:
            for choice in itertools.product(*map(needs, imported.branches)):
                yield tuple(dict.fromkeys(name for need in choice for name in need))
