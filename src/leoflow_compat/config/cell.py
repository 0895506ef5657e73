"""Cells: what each one installs and needs, and which ones there are."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.utils import canonicalize_name

from leoflow_compat.config import grid
from leoflow_compat.config.author import AuthorPackage
from leoflow_compat.config.lanes import LANES, LOCKED, Evidence, Lane, PinSource, Scope, SuiteKind
from leoflow_compat.config.matrix import Airflow, Gap, Matrix
from leoflow_compat.config.project import Project

TEST_TOOLS = ("pytest", "pytest-timeout", "pytest-xdist")


@dataclass(frozen=True)
class Cell:
    """A provider on an Airflow minor, in one lane."""

    provider: str
    airflow: Airflow
    lane: Lane = LOCKED
    requirement: str | None = None
    """For a provider from outside the matrix, whose distribution is then named `provider`."""
    package: AuthorPackage | None = None
    """For one that is built from its author's folder."""
    asked_services: tuple[str, ...] = ()
    part: int | None = None
    """With one, from 1, this is only a share of a large suite, which runs on its own."""

    @property
    def minor(self) -> str:
        return self.airflow.minor

    @property
    def name(self) -> str:
        suffix = "" if self.lane is LOCKED else f"-{self.lane.name}"
        return f"{self.provider}-{self.minor}{suffix}" + (f".{self.part}" if self.part else "")

    @property
    def lockfile(self) -> Path:
        """Its provider's file for this minor, from the top of a project."""
        return Path("locks", self.minor, f"{self.provider}.txt")

    @property
    def whole(self) -> "Cell":
        return replace(self, part=None)

    def parts(self, matrix: Matrix) -> list["Cell"]:
        """What is run for it: itself, unless matrix.toml splits its suite."""
        is_split = self.lane.suite is SuiteKind.UNIT and not self.part
        count = matrix.upstream.parts.get(self.provider, 1) if is_split else 1
        return [replace(self, part=part + 1) for part in range(count)] if count > 1 else [self]

    def tier(self, matrix: Matrix) -> str:
        entry = matrix.providers.get(self.provider)
        return entry.tier if entry else "other"

    def distribution(self, matrix: Matrix) -> str:
        name = self.provider if self.requirement else matrix.distribution(self.provider)
        return canonicalize_name(name)

    def requirements(self, matrix: Matrix) -> list[str]:
        """What a user installs beside the shim."""
        wanted = [self.requirement] if self.requirement else matrix.extra(self.provider)
        if self.lane.pins is PinSource.FLOOR:
            wanted[0] += f"=={matrix.providers[self.provider].floor}"
        return wanted

    def test_packages(self, matrix: Matrix) -> list[str]:
        if self.package:
            return list(self.package.test_packages)
        if self.lane.suite is SuiteKind.IMPORTS:
            return []
        if self.lane.suite is SuiteKind.UNIT:
            own = matrix.upstream.packages_of.get(self.provider, [])
            return [*TEST_TOOLS, *matrix.upstream.packages, *own]
        return [*TEST_TOOLS, *matrix.providers[self.provider].test_packages]

    def gaps(self, matrix: Matrix) -> list[Gap]:
        return [
            gap
            for gap in matrix.gaps
            if gap.provider == self.provider
            and (not gap.minors or self.minor in gap.minors)
            and (self.lane.name in gap.lanes if gap.lanes else self.lane.runs_smoke_tests)
        ]

    def services(self, matrix: Matrix) -> list[str]:
        if self.package:
            return list(self.asked_services)
        return matrix.providers[self.provider].services if self.lane.runs_smoke_tests else []

    def evidence(self, matrix: Matrix) -> Evidence:
        return self.lane.evidence or matrix.evidence(self.provider)


def every_cell(project: Project, lanes: Iterable[Lane] = LANES.values()) -> list[Cell]:
    matrix = project.matrix
    minors, providers = matrix.minors, matrix.providers
    tiers = [
        (name, minor) for name in providers for minor in matrix.minors_of(providers[name].tier)
    ]
    gated, swept = (grid.expand(lane.minors, minors) for lane in (matrix.upstream, matrix.sweep))
    unit_tested = [name for name in providers if providers[name].tier in matrix.upstream.tiers]
    if "all" in matrix.upstream.tiers:
        unit_tested = list(dict.fromkeys([*project.official_providers, *unit_tested]))
    scopes = {
        Scope.TIERS: tiers,
        Scope.FLOORS: [(name, minor) for name, minor in tiers if providers[name].floor],
        Scope.UPSTREAM: [(name, minor) for name in unit_tested for minor in gated],
        Scope.OFFICIAL: [(name, minor) for name in project.official_providers for minor in swept],
    }
    return [Cell(name, minors[minor], lane) for lane in lanes for name, minor in scopes[lane.scope]]
