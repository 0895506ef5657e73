"""Runs a suite once in a venv, with new namespaces on its services."""

import contextlib
import itertools
import json
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from leoflow_compat.config.cell import TEST_TOOLS, Cell
from leoflow_compat.config.matrix import Matrix
from leoflow_compat.errors import CompatError, InfrastructureError
from leoflow_compat.packages.venv import Venv
from leoflow_compat.results.classes import ClassEvidence
from leoflow_compat.results.result import ServiceVersion, TestOutcome
from leoflow_compat.run import class_evidence, environment, events, network, recording
from leoflow_compat.run.redaction import Redactor
from leoflow_compat.run.suite import Suite
from leoflow_compat.run.trace import Trace
from leoflow_compat.services.pool import Pool
from leoflow_compat.services.server import Server
from leoflow_compat.system.storage import raise_if_full
from leoflow_compat.system.supervisor import Supervisor


@dataclass(frozen=True)
class SuiteRun:
    cases: list[TestOutcome]
    services: dict[str, ServiceVersion]
    shim_paths: set[str]
    classes: list[ClassEvidence]


class Job(TypedDict):
    """What incell/leoflow_cell.py is to do."""

    version: str
    real: bool
    test_only: dict[str, list[str]]
    tools: list[str]
    new_interpreter: bool
    test_packages: list[str]
    """Those of the provider's entry. They stand for what a user adds for an optional feature."""
    packages: list[str]
    """The top-level ones of the provider and the shim."""
    exit_limit: int
    modules: list[str]
    connection_types_of: str | None
    pytest: list[str] | None


class SuiteRunner:
    def __init__(
        self, matrix: Matrix, supervisor: Supervisor, pool: Pool, redactor: Redactor
    ) -> None:
        self._matrix = matrix
        self._supervisor = supervisor
        self._pool = pool
        self._redactor = redactor
        self._numbers = itertools.count(1)

    def run(self, cell: Cell, suite: Suite, venv: Venv, trace: Trace) -> SuiteRun:
        """A failure that a full disk or a damaged file may have caused is never a verdict."""
        for _ in range(2):
            started = time.time()
            found = self._run(cell, suite, venv, trace)
            if all(case.outcome != "failed" for case in found.cases):
                return found
            raise_if_full(self._supervisor.folder, venv.path)
            if not venv.repair(started):
                return found
            trace.log("===== Damaged files in the cache were mended")
        raise InfrastructureError("Files in the cache are damaged again. Its disk may be full.")

    def _run(self, cell: Cell, suite: Suite, venv: Venv, trace: Trace) -> SuiteRun:
        folder = self._supervisor.scratch(cell.name)
        limit = self._matrix.limits.cell * suite.limit_factor
        with contextlib.ExitStack() as stack:
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            with trace.timing("services"):
                servers = {name: self._pool.get(name) for name in suite.services}
                env = environment.base(venv, folder) | self._lease(suite, servers, folder, stack)
            job, calls, log = folder / ".job", folder / ".calls", folder / ".events"
            orders, work = self._job(cell, suite, venv), folder / ".work"
            job.write_text(json.dumps(orders))
            calls.write_text(json.dumps(suite.calls))
            log.touch()
            work.touch()
            if class_evidence.is_measured(cell, self._matrix) and not venv.has_real_airflow:
                env["LEOFLOW_CLASSES"] = class_evidence.settings(
                    work, orders["packages"], has_tests=bool(suite.root)
                )
            env |= {"LEOFLOW_CASES": str(calls), "LEOFLOW_EVENTS": str(log)}
            prefix = network.loopback_only() if suite.has_own_network else ()
            command: list[str | Path] = [
                *prefix,
                venv.python,
                environment.IN_CELL / "leoflow_cell.py",
                job,
            ]
            reached = (
                contextlib.nullcontext(set[str]())
                if venv.has_real_airflow
                else recording.shim_paths(venv.site, folder / ".reach")
            )
            cwd = stack.enter_context(suite.working_folder(folder))
            with trace.timing("tests"), reached as shim_paths:
                finished = self._supervisor.run(command, limit=limit, env=env, cwd=cwd)
            trace.log(finished.output)
            found = events.outcomes(log.read_text("utf-8"), finished, limit, self._redactor.result)
            if any(case.outcome == "failed" for case in found):
                for name, server in servers.items():
                    if not server.is_alive():
                        raise InfrastructureError(f"The {name} server died while the tests ran.")
            classes = class_evidence.read(
                work.read_text("utf-8"),
                found,
                venv.distributions[cell.distribution(self._matrix)],
                cell.evidence(self._matrix),
                has_services=bool(servers),
            )
            with trace.timing("services"):
                stack.close()
        own = f"{cell.provider}/"
        return SuiteRun(
            [case.model_copy(update={"name": case.name.removeprefix(own)}) for case in found],
            {n: ServiceVersion(backend=s.backend, version=s.version) for n, s in servers.items()},
            shim_paths,
            classes,
        )

    def _lease(
        self, suite: Suite, servers: dict[str, Server], folder: Path, stack: contextlib.ExitStack
    ) -> dict[str, str]:
        """The variables that lead to a new namespace, which lasts as long as `stack`."""
        namespace = f"{self._supervisor.id}n{next(self._numbers)}"
        values = {
            "namespace": namespace,
            "folder": str(folder),
            "password": self._pool.passwords.punctuated(),
            "smoke": str(suite.root),
        }
        env: dict[str, str] = {}
        addresses = []
        for name, server in servers.items():
            access = stack.enter_context(server.lease(namespace))
            declared = environment.filled(self._matrix.services[name], values | access.values)
            env |= environment.deliver(access.settings) | environment.deliver(declared)
            addresses += access.addresses
        env |= environment.deliver(environment.filled(suite.settings, values))
        return env | {
            "AIRFLOW_VAR_NAMESPACE": namespace,
            "LEOFLOW_ADDRESSES": json.dumps(addresses),
        }

    def _job(self, cell: Cell, suite: Suite, venv: Venv) -> Job:
        name = cell.distribution(self._matrix)
        if name not in venv.distributions:
            raise CompatError(f"The pins of {cell.name} lack {name}. Run `nox -s lock`.")
        entry = self._matrix.providers.get(cell.provider)
        own = [Requirement(each).name for each in entry.test_packages] if entry else []
        tops = {path.split("/")[0].split(".")[0] for path in venv.distributions[name].sources}
        return Job(
            version=cell.airflow.version,
            real=venv.has_real_airflow,
            test_only=venv.test_only,
            tools=[] if suite.is_plain_pytest else list(TEST_TOOLS),
            new_interpreter=suite.is_plain_pytest,
            test_packages=list(map(canonicalize_name, own)),
            packages=sorted({"airflow", *tops}),
            exit_limit=self._matrix.limits.test,
            modules=suite.modules(venv.distributions[name]),
            connection_types_of=None if suite.root else name,
            pytest=suite.pytest_command(self._matrix.limits.test) if suite.root else None,
        )
