"""What the parser tells of a DAG file, and what `check` makes of it. `--json` prints the latter."""

from pathlib import Path
from typing import Literal, TypedDict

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


class Dag(TypedDict):
    dag_id: str
    tasks: list[object]


class Parsed(TypedDict):
    dags: list[Dag]
    providers: list[ProviderImport]
    problems: list[Problem]
    unresolved: list[ModuleImport]


class ProviderReport(TypedDict):
    distribution: str
    specifier: str
    status: ProviderStatus
    tested: dict[str, str] | None
    imports: list[ModuleImport]


class DagReport(TypedDict):
    schema: int
    ok: bool
    airflow: str
    file: str
    config: str | None
    dags: list[Dag]
    providers: list[ProviderReport]
    problems: list[Problem]
    unresolved: list[ModuleImport]


def problem(kind: str, message: str, file: Path | str, line: int | None) -> Problem:
    return Problem(kind=kind, message=message, file=str(file), line=line)
