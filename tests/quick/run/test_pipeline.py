import pytest
from sandbox import REPOSITORY

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.lanes import LOCKED, SWEEP, UPSTREAM
from leoflow_compat.config.project import Project
from leoflow_compat.packages.lockfile import Lockfile
from leoflow_compat.packages.shim_source import ShimSource
from leoflow_compat.results.diagnosis import Observations
from leoflow_compat.results.result import Identity, Rate, Result, TestOutcome
from leoflow_compat.run import pipeline
from leoflow_compat.run.options import Options
from leoflow_compat.run.stages import Plan

MATRIX = Project(REPOSITORY).matrix
SHIM = ShimSource(REPOSITORY / "shim")
INPUTS = {"shim": SHIM.digest}


def cell(lane):
    return Cell("postgres", MATRIX.minors["3.2"], lane)


@pytest.mark.parametrize(
    ("lane", "fields", "options", "holds"),
    [
        (LOCKED, {}, Options(reuse=True), True),
        (LOCKED, {}, Options(), False),
        (LOCKED, {"inputs": {"shim": "2"}}, Options(reuse=True), False),
        (LOCKED, {"status": "known-gap"}, Options(reuse=True), False),
        (SWEEP, {"status": "known-gap"}, Options(reuse=True), True),
        (SWEEP, {"status": "fail"}, Options(reuse=True), False),
        (LOCKED, {}, Options(reuse=True, reference=True), False),
        (LOCKED, {"reference": {"status": "confirmed"}}, Options(reuse=True, reference=True), True),
    ],
)
def test_when_an_earlier_result_still_holds(lane, fields, options, holds):
    usual = {"status": "pass", "inputs": INPUTS, "finished": "2027-01-02T03:04:05Z"}
    earlier = Result(**dict(Identity.for_cell(cell(lane), MATRIX)), **usual | fields)
    plan = Plan(cell(lane), Lockfile({}, {}), "3.11.0", {}, INPUTS)
    assert pipeline.still_holds(earlier, plan, SHIM, options) == holds


@pytest.mark.parametrize(
    ("lane", "status"), [(LOCKED, "fail"), (SWEEP, "known-gap"), (UPSTREAM, "pass")]
)
def test_the_lane_decides_what_a_failure_shared_with_airflow_means(lane, status):
    cases = [
        TestOutcome(name="hooks/a", outcome="passed"),
        TestOutcome(name="hooks/b", outcome="failed"),
    ]
    found = pipeline.judge(
        MATRIX, cell(lane), Observations(cases, None, cases), {"hooks": "hooks/"}
    )
    assert (found.status, found.rates) == (status, {"hooks": Rate(shim=1, airflow=1, total=2)})
