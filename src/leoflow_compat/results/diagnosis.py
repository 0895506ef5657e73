"""Decides a cell's status, and whose fault each failure is, from the evidence alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import get_args

from leoflow_compat.config.matrix import Gap
from leoflow_compat.results.result import (
    ALSO_ON_AIRFLOW,
    WHOLE_RUN,
    Cause,
    CauseKind,
    Counts,
    Rate,
    Reference,
    TestOutcome,
)
from leoflow_compat.results.status import Status


@dataclass(frozen=True)
class Observations:
    """The runs of one suite."""

    shim: Sequence[TestOutcome]
    retry: Sequence[TestOutcome] | None = None
    airflow: Sequence[TestOutcome] | None = None
    why_no_airflow: str | None = None
    other_releases: Sequence[str] = ()


@dataclass(frozen=True)
class Diagnosis:
    status: Status
    cases: list[TestOutcome]
    cause: Cause | None = None
    reference: Reference | None = None
    closed_gaps: list[str] = field(default_factory=list)
    rates: dict[str, Rate] = field(default_factory=dict)

    @classmethod
    def error(cls, message: str) -> "Diagnosis":
        return cls("error", [], Cause(kind="infrastructure", message=message))


class OutcomeIndex:
    """Looks up how a test went in another run, where a whole file may have failed to load."""

    def __init__(self, cases: Iterable[TestOutcome] | None) -> None:
        self._tests = {case.name: case for case in cases or ()}
        self._groups: dict[str, TestOutcome] = {}
        rank = ["skipped", "passed", "failed"]
        for case in sorted(self._tests.values(), key=lambda case: rank.index(case.outcome)):
            self._groups[case.name.partition("::")[0]] = self._groups[WHOLE_RUN] = case

    def get(self, name: str) -> TestOutcome | None:
        file = name.partition("::")[0]
        return self._tests.get(name) or self._groups.get(name) or self._tests.get(file)

    def passed(self, name: str) -> bool:
        case = self.get(name)
        return case is not None and case.outcome == "passed"


def gap_for(case: TestOutcome, gaps: Iterable[Gap]) -> Gap | None:
    # After a crash the other tests have not run, and a gap must not vouch for them.
    matching = (gap for gap in gaps if gap.error in case.message and _covers(gap, case.name))
    return None if case.fatal else next(matching, None)


def unexplained(cases: Iterable[TestOutcome], gaps: Sequence[Gap]) -> list[TestOutcome]:
    return [case for case in cases if case.outcome == "failed" and not gap_for(case, gaps)]


def diagnose(
    runs: Observations, gaps: Sequence[Gap], *, judged_against_airflow: bool = False
) -> Diagnosis:
    retry, airflow = OutcomeIndex(runs.retry), OutcomeIndex(map(_as_meant, runs.airflow or ()))
    cases = []
    is_clean = not unexplained(runs.shim, [])
    for case in _with_unrun(runs) if judged_against_airflow or is_clean else runs.shim:
        if case.outcome == "failed":
            gap, there = gap_for(case, gaps), airflow.get(case.name)
            cause = _cause(case, retry.passed(case.name), there, runs.why_no_airflow)
            fails_there = there is not None and there.outcome == "failed" and not case.fatal
            excused = judged_against_airflow and fails_there
            reason = ALSO_ON_AIRFLOW if excused else gap.reason if gap else None
            shown = None if reason and cause.kind == "unknown" else cause
            case = case.model_copy(
                update={"gap": reason, "excused_by_airflow": excused, "cause": shown}
            )
        if case.counted:
            cases.append(case)
    cases = [_with_shared_cause(case, cases) if case.departure else case for case in cases]
    reference = _compare(runs, judged_against_airflow)
    closed = [gap.reason for gap in gaps if _is_closed(gap, cases)]
    if causes := [case.cause for case in cases if case.cause and not case.gap]:
        worst = min(
            causes, key=lambda cause: (get_args(CauseKind).index(cause.kind), not cause.missing)
        )
        return Diagnosis("fail", cases, worst, reference, closed)
    if any(case.gap for case in cases):
        return Diagnosis("known-gap", cases, None, reference, closed)
    if any(case.outcome == "passed" for case in cases):
        return Diagnosis("pass", cases, None, reference, closed)
    nothing = "Every test was skipped." if cases else "No test was found or selected."
    return replace(Diagnosis.error(nothing), cases=cases, reference=reference)


def rate(runs: Observations, marker: str) -> Rate:
    """Over the tests whose names hold `marker`."""
    shim = OutcomeIndex(runs.shim)
    cases = [case for case in runs.airflow or runs.shim if case.counted and marker in case.name]
    tests = [case for case in cases if not case.name.endswith(".py") or "::" in case.name]
    on_airflow = [case for case in tests if case.outcome == "passed"]
    on_both = sum(shim.passed(case.name) for case in on_airflow)
    return Rate(
        shim=on_both, airflow=len(on_airflow), total=len(tests), uncollected=len(cases) - len(tests)
    )


def gate(found: Diagnosis, hooks: Rate, percent: int) -> Diagnosis:
    """Known gaps explain single failures, but too many of them fail the cell all the same."""
    if found.status == "fail":
        return found
    if found.reference is None or found.reference.status == "unavailable":
        why = found.reference.message if found.reference else "Real Airflow did not run."
        return replace(found, status="error", cause=Cause(kind="infrastructure", message=why))
    has_hook_tests = hooks.total or hooks.uncollected
    if not (hooks.airflow if has_hook_tests else found.reference.tests.passed):
        # With nothing to hold the shim to, the cell is neither its failure nor its pass.
        return replace(found, status="known-gap", cause=None)
    if 100 * hooks.shim < percent * hooks.airflow:
        message = f"Only {hooks.shim} of the {hooks.airflow} hook tests pass: under {percent}%."
        return replace(found, status="fail", cause=Cause(kind="shim", message=message))
    if not any(case.gap and not case.excused_by_airflow for case in found.cases):
        return replace(found, status="pass")
    return found


def _cause(
    case: TestOutcome, passed_again: bool, there: TestOutcome | None, why_not: str | None
) -> Cause:
    error, missing = case.message.partition("\n")[0][:300], case.missing
    if passed_again:
        return Cause(kind="flaky", message=f"Passed on an unchanged retry, after {error}")
    wanted = f"{missing.wanted_by or 'a module'} wants {missing.name}" if missing else ""
    # A provider that says a feature is optional has declared its package, in an extra.
    is_optional = "OptionalProviderFeature" in error and there and there.outcome == "failed"
    if missing and not missing.shim_file and missing.asker == "provider" and not is_optional:
        message = f"{wanted}, which nothing declares. Add its package to the provider's needs."
        return Cause(kind="dependency", message=message, missing=missing)
    if there is None or there.outcome == "skipped":
        why = why_not or "The test did not run on real Airflow."
        return Cause(kind="unknown", message=f"{error} ({why})", missing=missing)
    if there.outcome == "passed":
        if missing and missing.shim_file:
            message = f"{wanted}, which the shim lacks. Add it in {missing.shim_file}."
            return Cause(kind="shim", message=message, missing=missing)
        if missing and missing.asker == "test":
            message = f"{wanted}, which is not installed. Add its package to test_packages."
            return Cause(kind="dependency", message=message, missing=missing)
        if case.departure:
            return Cause(kind="shim", message=f"A departure from Airflow does not hold: {error}")
        return Cause(kind="shim", message=f"Passes on real Airflow. On the shim: {error}")
    if missing and missing.shim_file and not (there.missing and there.missing.shim_file):
        other = there.message.partition("\n")[0][:300]
        message = f"{wanted}, which the shim lacks, but real Airflow fails too, with {other}"
        return Cause(kind="unknown", message=message, missing=missing)
    if case.name == WHOLE_RUN:
        return Cause(kind="unknown", message=f"On the shim and on real Airflow: {error}")
    return Cause(kind="upstream", message=f"{ALSO_ON_AIRFLOW} {error}")


def _as_meant(there: TestOutcome) -> TestOutcome:
    """A departure is meant to fail on real Airflow, so that failure explains none on the shim."""
    is_meant = there.departure and there.outcome == "failed"
    return there.model_copy(update={"outcome": "passed"}) if is_meant else there


def _with_shared_cause(departure: TestOutcome, cases: Sequence[TestOutcome]) -> TestOutcome:
    """Real Airflow cannot explain a departure, but it can an ordinary test that fails alike."""
    error = departure.message.partition("\n")[0]
    for case in cases if departure.cause else ():
        if case.cause and not case.departure and case.message.partition("\n")[0] == error:
            return departure.model_copy(update={"cause": case.cause})
    return departure


def _with_unrun(runs: Observations) -> list[TestOutcome]:
    """A test that passes on Airflow has failed on the shim if it did not pass there."""
    shim = OutcomeIndex(runs.shim)
    cases = {case.name: case for case in runs.shim}
    if not any(case.fatal for case in runs.shim):
        for there in runs.airflow or ():
            here = shim.get(there.name)
            if there.outcome != "passed":
                continue
            if here and here.outcome == "failed":
                cases[there.name] = here.model_copy(update={"name": there.name})
            elif not here or here.outcome == "skipped":
                message = f"Did not run on the shim. {here.message if here else ''}".strip()
                cases[there.name] = TestOutcome(name=there.name, outcome="failed", message=message)
    return list(cases.values())


def _compare(runs: Observations, judged_against_airflow: bool) -> Reference | None:
    if runs.airflow is None:
        why = runs.why_no_airflow
        return Reference(status="unavailable", message=why) if why else None
    airflow = OutcomeIndex(runs.airflow)
    ordinary = [case for case in runs.shim if case.counted and not case.departure]
    only_there = [c.name for c in ordinary if c.outcome == "passed" and not airflow.passed(c.name)]
    only_here = [c.name for c in ordinary if c.outcome != "passed" and airflow.passed(c.name)]
    agrees = not only_here and (judged_against_airflow or not only_there)
    return Reference(
        status="confirmed" if agrees else "differs",
        tests=Counts.for_tests(runs.airflow),
        fail_only_there=sorted(only_there),
        other_releases=list(runs.other_releases),
    )


def _covers(gap: Gap, name: str) -> bool:
    names = (name, name.partition("::")[2], name.rpartition("::")[2])
    # Brackets hold a test's parameters, so they match themselves.
    return any(fnmatchcase(n, pattern.replace("[", "[[]")) for pattern in gap.tests for n in names)


def _is_closed(gap: Gap, cases: list[TestOutcome]) -> bool:
    covered = [case for case in cases if _covers(gap, case.name)]
    still_fails = any(case.outcome == "failed" and gap.error in case.message for case in covered)
    return not still_fails and any(case.outcome == "passed" for case in covered)
