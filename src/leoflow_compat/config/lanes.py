"""The lanes: the ways in which a provider is tested on a minor. A new lane is a new record."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Literal

Evidence = Literal[
    "real server",
    "in process",
    "emulator",
    "our own fake",
    "unit tests",
    "imports only",
    "does not import",
]
"""What a verdict rests on, strongest first."""


class Scope(Enum):
    """Which providers have a cell in a lane, and on which minors."""

    TIERS = auto()
    """Those of matrix.toml, on the minors of their tier."""
    FLOORS = auto()
    """Of those, the ones that have a `floor`."""
    UPSTREAM = auto()
    """Those that [upstream] names, on its minors."""
    OFFICIAL = auto()
    """Every official provider, on the minors of [sweep]."""


class PinSource(Enum):
    LOCKFILE = auto()
    """The cell's file in locks/."""
    OWN_TESTS = auto()
    """As of the minor's release, with what the provider's sdist says that its tests need."""
    FLOOR = auto()
    """The provider's `floor`, with the rest as of the minor's release."""
    RELEASE_DATE = auto()
    """As of the minor's release; the newest, for a provider that is younger than that."""
    NEWEST = auto()


class SuiteKind(Enum):
    SMOKE = auto()
    UNIT = auto()
    IMPORTS = auto()
    AUTHORS_OWN = auto()


@dataclass(frozen=True, kw_only=True)
class Lane:
    name: str
    title: str
    summary: str
    caption: str | None = None
    """With one, the Markdown tables give the lane a grid of its own, under this sentence."""
    scope: Scope = Scope.TIERS
    pins: PinSource
    suite: SuiteKind = SuiteKind.SMOKE
    evidence: Evidence | None = None
    """With None, the provider's services decide it."""
    retries: bool = True
    """A failure is run again, to tell a flaky test from a broken one."""
    always_runs_reference: bool = False
    """Otherwise real Airflow runs only to explain a failure, or on request."""
    judged_against_airflow: bool = False
    """The shim need only do as well as real Airflow: not all of these tests can pass anywhere."""
    gated: bool = False
    """Too low a rate of hook tests fails the cell, even if each failure has a reason."""
    judges_install: bool = False
    """A failed install is a failed test instead of an error."""
    reuses_known_gaps: bool = False
    keeps_venv: bool = True
    published: bool = True
    cost: int = 1
    """Of a cell, for sharding. Each of its services adds 1."""

    @property
    def runs_smoke_tests(self) -> bool:
        return self.suite is SuiteKind.SMOKE


LOCKED = Lane(
    name="locked",
    title="Locked",
    summary="Smoke tests of the release that was newest when that Airflow came out.",
    pins=PinSource.LOCKFILE,
)
LATEST = Lane(
    name="latest",
    title="Latest",
    summary="The same smoke tests, on the newest release that admits the minor.",
    caption="The newest release that admits each minor.",
    pins=PinSource.NEWEST,
)
FLOOR = Lane(
    name="floor",
    title="Floor",
    summary="The same smoke tests, on the oldest release that is claimed to work.",
    caption="The oldest release that is claimed to work.",
    scope=Scope.FLOORS,
    pins=PinSource.FLOOR,
)
UPSTREAM = Lane(
    name="upstream",
    title="Unit tests",
    summary="The provider's own unit tests, held to how they do on Airflow.",
    scope=Scope.UPSTREAM,
    pins=PinSource.OWN_TESTS,
    suite=SuiteKind.UNIT,
    evidence="unit tests",
    retries=False,
    always_runs_reference=True,
    judged_against_airflow=True,
    gated=True,
    judges_install=True,
    reuses_known_gaps=True,
    keeps_venv=False,
    cost=3,
)
SWEEP = Lane(
    name="sweep",
    title="Imports",
    summary="Every hook, operator, sensor and transfer module is imported. Nothing is called.",
    scope=Scope.OFFICIAL,
    pins=PinSource.RELEASE_DATE,
    suite=SuiteKind.IMPORTS,
    evidence="imports only",
    retries=False,
    judged_against_airflow=True,
    # It covers providers that a minor, or this machine, cannot take at all.
    judges_install=True,
    # Imports alone are deterministic, which lets an interrupted sweep resume.
    reuses_known_gaps=True,
    keeps_venv=False,
    cost=2,
)
LANES = {lane.name: lane for lane in (LOCKED, LATEST, FLOOR, UPSTREAM, SWEEP)}
"""Those of the matrix, in the order to show them."""

OUTSIDE_SWEEP = replace(
    SWEEP,
    pins=PinSource.NEWEST,
    judged_against_airflow=False,
    judges_install=False,
    published=False,
)
"""The sweep of a provider from outside the matrix. Its author wants to hear of every failure."""

AUTHOR = Lane(
    name="test",
    title="Your tests",
    summary="An author's own pytest suite, on the package in their folder.",
    pins=PinSource.NEWEST,
    suite=SuiteKind.AUTHORS_OWN,
    evidence="unit tests",
    published=False,
)
