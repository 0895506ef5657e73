"""What a provider's cells on one minor come to, for someone who wants to use it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from packaging.version import InvalidVersion, Version

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.lanes import LANES, Evidence, SuiteKind
from leoflow_compat.config.matrix import Airflow, Matrix
from leoflow_compat.render.marks import WORKING, mark
from leoflow_compat.results.classes import KINDS, ClassEvidence, Kind, ProviderClass, strength
from leoflow_compat.results.status import RED
from leoflow_compat.results.support import Entry, FailedTest, Support


@dataclass(frozen=True)
class Coverage:
    """How many of a provider's classes have the evidence that one of its cells claims."""

    tested: int
    total: int | None

    def __str__(self) -> str:
        count = f"{self.tested} of {self.total}" if self.total else self.tested
        return f"{count} {'class' if (self.total or self.tested) == 1 else 'classes'}"


@dataclass(frozen=True)
class Answer:
    provider: str
    distribution: str
    tier: str
    airflow: Airflow
    entries: list[Entry]
    """In the order of the lanes."""
    classes: list[ProviderClass]
    """Those with evidence on this minor, strongest first."""

    @property
    def name(self) -> str:
        return f"{self.provider}-{self.airflow.minor}"

    @cached_property
    def entry(self) -> Entry | None:
        """The cell that decides: of the most telling kind of test, the first that works.

        So a provider whose smoke tests fail is never recommended because it imports.
        """
        judged = [entry for entry in self.entries if entry.last_verdict]
        if not judged:
            return next(iter(self.entries), None)
        best = min(map(_weakness, judged))
        judged = [entry for entry in judged if _weakness(entry) == best]
        if failed := [entry for entry in judged if entry.status == "fail"]:
            # Only a current pass of another version can stand against a failure.
            versions = {entry.version for entry in failed}
            others = (e for e in judged if not e.was and e.version not in versions)
            return next(filter(_works, others), failed[0])
        return next(filter(_works, judged), judged[0])

    @property
    def warnings(self) -> list[Entry]:
        """The red cells that `entry` would hide."""
        return [each for each in self.entries if each.status in RED and each is not self.entry]

    @property
    def version(self) -> str | None:
        """The one to pin. People paste it, so only a well-formed version comes from a result."""
        if not (self.entry and _works(self.entry)):
            return None
        try:
            return str(Version(self.entry.version or ""))
        except InvalidVersion:
            return None

    def tested_by(self, entry: Entry) -> list[ClassEvidence]:
        """The classes that have the evidence that the cell claims, hooks first."""
        tested = (c for c in entry.classes if strength(c.level) >= strength(entry.evidence))
        return sorted(tested, key=lambda each: (KINDS.index(each.kind), each.name))

    @property
    def lists_every_class(self) -> bool:
        """The sweep finds them all. The other lanes know only those that their tests ran."""
        sweeps = (each for each in self.entries if LANES[each.lane].suite is SuiteKind.IMPORTS)
        return any(each.classes and not each.was for each in sweeps)

    def coverage(self, entry: Entry) -> Coverage | None:
        """None if the cell measured no class, or only imported."""
        if not entry.classes or entry.evidence == "imports only":
            return None
        total = len(self.classes) if self.lists_every_class else None
        return Coverage(len(self.tested_by(entry)), total)

    @property
    def level_counts(self) -> dict[Evidence, Counter[Kind]]:
        counts: dict[Evidence, Counter[Kind]] = defaultdict(Counter)
        for each in self.classes:
            counts[each.levels[self.airflow.minor]][each.kind] += 1
        return counts

    @cached_property
    def import_errors(self) -> dict[str, str]:
        """By module."""
        return {
            test.name.removeprefix("import "): _reason(test)
            for entry in self.entries
            for test in entry.findings
            if test.name.startswith("import ")
        }


Answers = Mapping[str, Mapping[str, Answer]]
"""By provider, then by minor."""


def collect(matrix: Matrix, cells: Sequence[Cell], record: Support) -> Answers:
    """An answer wherever there is a cell, and on each minor that a Leoflow release uses."""
    entries, classes = {entry.cell: entry for entry in record.cells}, record.classes()
    found: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for cell in cells:
        found[cell.provider, cell.minor].append(entries[cell.name])
    minors = matrix.minors

    def answer(cell: Cell, minor: str) -> Answer:
        known = [each for each in classes.get(cell.provider, []) if minor in each.levels]
        known.sort(key=lambda each: (-strength(each.levels[minor]), each.name))
        facts = cell.provider, cell.distribution(matrix), cell.tier(matrix), minors[minor]
        return Answer(*facts, found[cell.provider, minor], known)

    return {
        provider: {
            minor: answer(cell, minor)
            for minor, airflow in minors.items()
            if airflow.leoflow or found[provider, minor]
        }
        for provider, cell in {cell.provider: cell for cell in cells}.items()
    }


def obstacle(entry: Entry) -> str:
    """Why a version cannot be used. For a known gap, only its findings tell."""
    if entry.cause:
        return entry.cause.message
    return next(map(_reason, entry.findings), "")


def _reason(test: FailedTest) -> str:
    # The message of this kind of cause tells a maintainer what to add to matrix.toml.
    if test.cause and test.cause.kind == "dependency" and test.cause.missing:
        return f"It needs {test.cause.missing.name}, which the provider does not install."
    return test.cause.message if test.cause else test.gap or ""


def _weakness(entry: Entry) -> tuple[bool, bool, bool, int]:
    """What does not install may be only the packages of one lane's tests."""
    last = mark(entry.last_verdict or entry)
    suite = list(SuiteKind).index(LANES[entry.lane].suite)
    return last == "no-install", last == "nothing", entry.evidence == "imports only", suite


def _works(entry: Entry) -> bool:
    """A verdict that is stale, or was not repeated, is still the best that is known."""
    last = entry.last_verdict
    return last is not None and mark(last) in WORKING
