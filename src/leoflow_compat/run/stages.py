"""The stages that install or run something for a cell. `pipeline` puts them in order."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.lanes import SuiteKind
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError, UninstallableError
from leoflow_compat.packages import index, sdist
from leoflow_compat.packages.lockfile import SHIM, Lockfile, Pins
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.packages.venv import Venv
from leoflow_compat.results import diagnosis, pairing
from leoflow_compat.results.classes import ClassEvidence
from leoflow_compat.results.diagnosis import Diagnosis, Observations, OutcomeIndex
from leoflow_compat.results.inputs import Inputs
from leoflow_compat.results.result import INSTALL, ServiceVersion, TestOutcome
from leoflow_compat.run.author_suite import author_suite
from leoflow_compat.run.options import Options
from leoflow_compat.run.redaction import Redactor
from leoflow_compat.run.reference import ReferenceCache, ReferenceRun
from leoflow_compat.run.runner import SuiteRunner
from leoflow_compat.run.suite import Suite, import_suite, smoke_suite, unit_suite
from leoflow_compat.run.trace import Trace
from leoflow_compat.services.pool import Pool
from leoflow_compat.system.storage import digest


@dataclass(frozen=True)
class Plan:
    """What a cell will run on."""

    cell: Cell
    lock: Lockfile
    python: str
    packages: Pins
    inputs: dict[str, str]
    """Digests of all that its result depends on."""


@dataclass(frozen=True)
class ShimRun:
    observations: Observations
    services: dict[str, ServiceVersion]
    paths: set[str]
    """What it loaded or looked for in the shim."""
    is_settled: bool
    """No failure is left for real Airflow to explain."""
    classes: list[ClassEvidence]


class Stages:
    """Shared by the cells of one run. It holds nothing of any one cell."""

    def __init__(self, project: Project, tools: Toolchain, pool: Pool, options: Options) -> None:
        self.matrix = project.matrix
        self.options = options
        self.inputs = Inputs(project, tools.wheels.source)
        self.shim_release = tools.wheels.release.name
        self.redactor = Redactor(project, tools.supervisor.folder, pool.passwords)
        self._project = project
        self._pool = pool
        self._uv, self._wheels = tools.uv, tools.wheels
        self._resolver, self._venvs = tools.resolver, tools.venvs
        self._sdist = partial(sdist.fetch, tools.uv, tools.cache)
        self._runner = SuiteRunner(project.matrix, tools.supervisor, pool, self.redactor)
        self._references = ReferenceCache(project.cache / "references", options.pytest_args)

    def plan(self, cell: Cell, sources: dict[str, str]) -> Plan:
        python, lock = self._uv.python.version, self._resolver.for_cell(cell)
        inputs = sources | {
            "pins": " ".join([lock.digest, *index.local_releases(lock.pins)]),
            "harness": self.inputs.harness,
            "python": python,
            "servers": digest([self._pool.identity(name) for name in cell.services(self.matrix)]),
        }
        return Plan(
            cell, lock, python, {SHIM: self._wheels.version(cell.airflow), **lock.pins}, inputs
        )

    def suite(self, cell: Cell, lock: Lockfile) -> Suite:
        match cell.lane.suite:
            case SuiteKind.SMOKE:
                suite = smoke_suite(self._project, cell.provider)
            case SuiteKind.UNIT:
                name = cell.distribution(self.matrix)
                tests, parts = (
                    self._sdist(name, lock.pins[name]).tests,
                    cell.whole.parts(self.matrix),
                )
                suite = unit_suite(tests, cell.part or 1, len(parts))
            case SuiteKind.IMPORTS:
                suite = import_suite()
            case SuiteKind.AUTHORS_OWN:
                suite = author_suite(self._project, cell)
        arguments = self.options.pytest_args
        return suite.with_arguments(arguments, self._project.root) if arguments else suite

    def run_on_shim(self, plan: Plan, suite: Suite, trace: Trace) -> ShimRun:
        cell, retry = plan.cell, None
        gaps = [] if cell.lane.judged_against_airflow else cell.gaps(self.matrix)
        self._pool.warm(suite.services)
        with self._venv(cell, cell.name, plan.lock, trace, real=False) as venv:
            trace.log("===== On the shim")
            first = self._runner.run(cell, suite, venv, trace)
            failures, paths = diagnosis.unexplained(first.cases, gaps), first.shim_paths
            if failures and cell.lane.retries:
                trace.log("===== On the shim again")
                second = self._runner.run(cell, suite, venv, trace)
                retry, paths = second.cases, paths | second.shim_paths
        again = OutcomeIndex(retry)
        is_settled = all(again.passed(case.name) for case in failures)
        observations = Observations(first.cases, retry)
        return ShimRun(observations, first.services, paths, is_settled, first.classes)

    def run_on_airflow(self, plan: Plan, suite: Suite, shim: ShimRun, trace: Trace) -> Observations:
        """The shim's observations, with real Airflow's if they are needed or already known."""
        is_asked = self.options.reference or plan.cell.lane.always_runs_reference
        try:
            run = self._reference(plan, suite, trace, is_needed=is_asked or not shim.is_settled)
        except CompatError as error:
            trace.log(str(error))
            why = self.redactor.error(str(error)).partition("\n")[0]
            return replace(shim.observations, why_no_airflow=f"No reference: {why}")
        if run is None:
            return shim.observations
        cases = pairing.named_as_on_shim(run.cases, shim.observations.shim)
        return replace(shim.observations, airflow=cases, other_releases=run.other_releases)

    def install_on_airflow(
        self, cell: Cell, error: UninstallableError, trace: Trace
    ) -> Observations:
        """For a provider that cannot be installed beside the shim."""
        trace.log(str(error))
        failed = TestOutcome(
            name=INSTALL, outcome="failed", message=self.redactor.error(str(error))
        )
        try:
            lock = self._resolver.for_reference(cell, Lockfile({}, {}))
            with self._venv(cell, f"{cell.name}.airflow", lock, trace, real=True):
                return Observations([failed], airflow=[TestOutcome(name=INSTALL, outcome="passed")])
        except UninstallableError:
            return Observations([failed], airflow=[failed])

    def try_pins(self, cell: Cell, lock: Lockfile) -> Diagnosis:
        """One run on the shim with these pins instead of the cell's own, and no reference."""
        suite, trace = self.suite(cell, lock), Trace()
        with self._venv(cell, f"{cell.name}.trial", lock, trace, real=False) as venv:
            cases = self._runner.run(cell, suite, venv, trace).cases
        return diagnosis.diagnose(Observations(cases), cell.gaps(self.matrix))

    def _reference(
        self, plan: Plan, suite: Suite, trace: Trace, *, is_needed: bool
    ) -> ReferenceRun | None:
        cell = plan.cell
        may_recall = not (is_needed and self.options.fresh) and not plan.lock.has_files
        if may_recall and (run := self._references.get(cell.name, plan.inputs)):
            trace.log("===== On real Airflow (an earlier run; --fresh repeats it)")
            return run
        if not is_needed:
            return None
        lock = self._resolver.for_reference(cell, plan.lock)
        with self._venv(cell, f"{cell.name}.airflow", lock, trace, real=True) as venv:
            trace.log("===== On real Airflow")
            cases = self._runner.run(cell, suite, venv, trace).cases
        run = ReferenceRun(cases=cases, other_releases=lock.unlike(plan.lock))
        self._references.save(cell.name, plan.inputs, run)
        return run

    @contextlib.contextmanager
    def _venv(
        self, cell: Cell, name: str, lock: Lockfile, trace: Trace, *, real: bool
    ) -> Iterator[Venv]:
        make = self._venvs.cached if cell.lane.keeps_venv else self._venvs.temporary
        with contextlib.ExitStack() as stack:
            with trace.timing("venv"):
                wheel = None if real else self._wheels.get(cell.airflow)
                venv = stack.enter_context(make(name, lock, wheel))
            yield venv
