"""What one run of one cell found. docs/formats.md describes the fields."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from pydantic import Field, model_validator

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.lanes import Evidence
from leoflow_compat.config.matrix import LaneName, Matrix
from leoflow_compat.packages.shim_source import ShimSource
from leoflow_compat.results.classes import ClassEvidence
from leoflow_compat.results.reach import Reach
from leoflow_compat.results.record import Record, Stored
from leoflow_compat.results.status import LABELS, NOTHING_TO_TEST, RED, Status

# The names of the outcomes that belong to no test.
WHOLE_RUN, INSTALL = "(whole run)", "(install)"
ALSO_ON_AIRFLOW = "Fails on real Airflow too."
_PLACE = re.compile(r":\d+")  # A line number or a port.
CauseKind = Literal["shim", "dependency", "upstream", "unknown", "flaky", "infrastructure"]


class Missing(Record):
    name: str
    wanted_by: str | None = None
    asker: Literal["provider", "shim", "test"] | None = None
    shim_file: str | None = None
    """Set only for a core name, which is the shim's to supply."""


class Cause(Record):
    kind: CauseKind
    message: str
    missing: Missing | None = None

    @property
    def key(self) -> tuple[str, str]:
        """Equal for failures that one change would mend."""
        return self.kind, self.missing.name if self.missing else _PLACE.sub("", self.message)


class TestOutcome(Record):
    __test__ = False  # pytest would collect it by its name.

    name: str
    outcome: Literal["passed", "failed", "skipped"]
    seconds: float = 0
    message: str = ""
    missing: Missing | None = None
    fatal: bool = False
    """It ended the process, so later tests did not run."""
    counted: bool = True
    """False for a check that guards the tests: its passing must not pass for a test's."""
    departure: str | None = None
    gap: str | None = None
    """Why this failure does not fail the cell."""
    excused_by_airflow: bool = False
    """The gap is that real Airflow does no better, rather than an entry of matrix.toml."""
    cause: Cause | None = None

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, data: Any) -> Any:
        """In a file that lacks `excused_by_airflow`, only the gap's words tell."""
        is_excused = isinstance(data, dict) and data.get("gap") == ALSO_ON_AIRFLOW
        return {"excused_by_airflow": True, **data} if is_excused else data


class Counts(Record):
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    @classmethod
    def for_tests(cls, cases: Iterable[TestOutcome]) -> "Counts":
        return cls.model_validate(Counter(case.outcome for case in cases if case.counted))


class ServiceVersion(Record):
    backend: str
    version: str


class Reference(Record):
    """How the same tests went on real Airflow."""

    status: Literal["confirmed", "differs", "unavailable"]
    tests: Counts = Field(default_factory=Counts)
    fail_only_there: list[str] = []
    other_releases: list[str] = []
    message: str = ""


class Rate(Record):
    """Of `total` tests, `airflow` pass on real Airflow, and `shim` of those on the shim too."""

    shim: int
    airflow: int
    total: int
    uncollected: int = 0
    """Modules of tests that could not be collected on real Airflow, and so are not in `total`."""


class Identity(Record):
    """The fields that name a cell."""

    cell: str = Field(pattern=r"^\w[\w.-]*$")
    provider: str
    minor: str
    lane: LaneName | Literal["test"]
    """The last is the lane of `leoflow-compat test`, whose results are never published."""
    tier: str
    evidence: Evidence

    @classmethod
    def for_cell(cls, cell: Cell, matrix: Matrix) -> "Identity":
        return cls(
            cell=cell.name,
            provider=cell.provider,
            minor=cell.minor,
            lane=cell.lane.name,
            tier=cell.tier(matrix),
            evidence=cell.evidence(matrix),
        )


class Verdict(Identity):
    """The part of a result that is published."""

    version: str | None = None
    """The provider's."""
    shim: str | None = None
    """The release that the verdict is for, as in the wheel's version after its "+"."""
    tests: Counts = Field(default_factory=Counts)
    cause: Cause | None = None
    reference: Reference | None = None
    rates: dict[str, Rate] = {}
    closed_gaps: list[str] = []

    @property
    def has_nothing_to_test(self) -> bool:
        """A sweep found no hook, operator or connection type, and read only the provider's info."""
        has_no_module = bool(self.rates) and not any(rate.total for rate in self.rates.values())
        return has_no_module and self.tests == Counts(passed=1)


class Result(Verdict, Stored):
    status: Status
    finished: datetime
    seconds: float = 0
    stages: dict[str, float] = {}
    reused: bool = False
    python: str | None = None
    packages: dict[str, str] = {}
    services: dict[str, ServiceVersion] = {}
    inputs: dict[str, str] = {}
    reach: Reach | None = None
    log: str | None = None
    cases: list[TestOutcome] = []
    classes: list[ClassEvidence] = []

    def holds_for(self, shim: ShimSource) -> bool:
        """Whether this shim is the one that was tested, as far as the cell can tell."""
        if self.reach:
            return self.reach.is_unchanged_in(shim)
        return self.inputs.get("shim", shim.digest) == shim.digest

    @property
    def label(self) -> str:
        return NOTHING_TO_TEST if self.has_nothing_to_test else LABELS[self.status]

    @property
    def is_red(self) -> bool:
        return self.status in RED

    @property
    def failures(self) -> list[TestOutcome]:
        """The failed tests that no known gap accounts for."""
        return [case for case in self.cases if case.outcome == "failed" and not case.gap]
