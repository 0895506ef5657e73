"""Takes one cell to its result, a stage at a time."""

import time
import traceback
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timezone

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.matrix import Matrix
from leoflow_compat.errors import CompatError, UninstallableError
from leoflow_compat.packages.shim_source import EVERYTHING, ShimSource
from leoflow_compat.results import diagnosis
from leoflow_compat.results.diagnosis import Diagnosis, Observations
from leoflow_compat.results.reach import Reach
from leoflow_compat.results.result import Counts, Identity, Result
from leoflow_compat.results.status import GREEN
from leoflow_compat.run.options import Options
from leoflow_compat.run.stages import Plan, Stages
from leoflow_compat.run.trace import Trace


def evaluate(stages: Stages, cell: Cell, earlier: Result | None, trace: Trace) -> Result:
    """The cell's result, whatever goes wrong; or `earlier`, marked, if it still holds."""
    matrix = stages.matrix
    sources: dict[str, str] = {}
    plan = on_shim = None
    paths = {EVERYTHING}
    try:
        try:
            sources = stages.inputs.from_sources(cell)
            plan = stages.plan(cell, sources)
            if earlier and still_holds(earlier, plan, stages.inputs.shim, stages.options):
                return earlier.model_copy(update={"reused": True})
            suite = stages.suite(cell, plan.lock)
            on_shim = stages.run_on_shim(plan, suite, trace)
            paths = on_shim.paths
            observations = stages.run_on_airflow(plan, suite, on_shim, trace)
            found = judge(matrix, cell, observations, suite.rates)
        except UninstallableError as error:
            if not cell.lane.judges_install:
                raise
            # No file of the shim has run: only its requirements decide an install.
            paths = set()
            found = judge(matrix, cell, stages.install_on_airflow(cell, error, trace), {})
    except Exception as error:
        is_expected = isinstance(error, (CompatError, OSError))
        message = str(error) if is_expected else f"The harness has a bug: {error!r}"
        trace.log(message if is_expected else traceback.format_exc())
        found = Diagnosis.error(stages.redactor.error(message))
    result = Result(
        **dict(Identity.for_cell(cell, matrix)),
        status=found.status,
        cause=found.cause,
        cases=found.cases,
        tests=Counts.for_tests(found.cases),
        reference=found.reference,
        rates=found.rates,
        closed_gaps=found.closed_gaps,
        version=plan.packages.get(cell.distribution(matrix)) if plan else None,
        shim=stages.shim_release,
        python=plan.python if plan else None,
        packages=plan.packages if plan else {},
        inputs=plan.inputs if plan else sources,
        reach=Reach.for_paths(paths, stages.inputs.shim),
        services=on_shim.services if on_shim else {},
        classes=on_shim.classes if on_shim else [],
        stages={name: round(seconds, 2) for name, seconds in trace.seconds.items()},
        finished=datetime.now(timezone.utc).replace(microsecond=0),
        seconds=round(time.monotonic() - trace.started, 2),
    )
    is_empty = result.status == "pass" and result.has_nothing_to_test
    return result.model_copy(update={"status": "known-gap"}) if is_empty else result


def still_holds(earlier: Result, plan: Plan, shim: ShimSource, options: Options) -> bool:
    settled = GREEN if plan.cell.lane.reuses_known_gaps else ("pass",)
    compared = earlier.reference is not None and earlier.reference.status != "unavailable"
    is_enough = compared or not options.reference
    is_same = earlier.inputs | {"shim": shim.digest} == plan.inputs and earlier.holds_for(shim)
    return options.reuse and earlier.status in settled and is_same and is_enough


def judge(
    matrix: Matrix, cell: Cell, observations: Observations, markers: Mapping[str, str]
) -> Diagnosis:
    lane, gaps = cell.lane, cell.gaps(matrix)
    found = diagnosis.diagnose(
        observations, gaps, judged_against_airflow=lane.judged_against_airflow
    )
    rates = {name: diagnosis.rate(observations, marker) for name, marker in markers.items()}
    if lane.gated and rates:
        found = diagnosis.gate(found, rates["hooks"], matrix.upstream.percent_for(cell.provider))
    return replace(found, rates=rates)
