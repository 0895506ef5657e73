"""What the parser tells of a DAG file, and what `check` makes of it. `--json` prints the latter."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict

if TYPE_CHECKING:
    from leoflow_compat.config.lanes import Evidence

ProviderStatus = Literal[
    "inside", "outside", "unpinned", "untested", "failing", "brought", "missing"
]


class Place(TypedDict):
    file: str
    line: int | None


class Problem(Place):
    kind: str
    message: str


class ModuleImport(Place):
    module: str


class ProviderImport(ModuleImport):
    distribution: str


class Task(TypedDict):
    task_id: str
    operator: str
    line: int


class Dag(TypedDict):
    dag_id: str
    tasks: list[Task]


class Addition(TypedDict):
    """A package that `install` adds to those that are listed."""

    requirement: str
    reason: str


class Parsed(TypedDict):
    dags: list[Dag]
    providers: list[ProviderImport]
    problems: list[Problem]
    unresolved: list[ModuleImport]
    absent: list[ModuleImport]
    """The modules and distributions that the real environment may lack."""
    files: list[str]
    notes: list[str]


class ClassReport(ModuleImport):
    name: str
    level: "Evidence | None"
    """None if no current verdict on this minor tells of the class."""


class ProviderReport(TypedDict):
    distribution: str
    specifier: str
    status: ProviderStatus
    tested: dict[str, str] | None
    imports: list[ModuleImport]
    classes: list[ClassReport]


class DagReport(TypedDict):
    schema: int
    ok: bool
    quick: bool
    leoflow: str | None
    airflow: str
    file: str | None
    config: str | None
    dags: list[Dag]
    providers: list[ProviderReport]
    added: list[Addition]
    problems: list[Problem]
    unresolved: list[ModuleImport]
    notes: list[str]


def not_loaded(*problems: Problem) -> Parsed:
    return Parsed(
        dags=[], providers=[], problems=[*problems], unresolved=[], absent=[], files=[], notes=[]
    )


def problem(kind: str, message: str, file: Path | str, line: int | None) -> Problem:
    return Problem(kind=kind, message=message, file=str(file), line=line)
