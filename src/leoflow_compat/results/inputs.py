"""Digests of everything that a result depends on. They decide what is reused and what is stale."""

from functools import cache, cached_property
from pathlib import Path

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.lanes import PinSource, SuiteKind
from leoflow_compat.config.project import PACKAGE, Project
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.resolver import committed_lockfile
from leoflow_compat.packages.shim_source import ShimSource
from leoflow_compat.results import server_scripts
from leoflow_compat.system.storage import digest, digest_files

# The import contracts keep a run from using these packages.
_NOT_IN_A_RUN = ("bundle", "__pycache__", "dag", "nightly", "render", "upkeep")
_UNIT_TEST_SUPPORT = ("leoflow_upstream.py", "leoflow_tests_common.py")


class Inputs:
    def __init__(self, project: Project, shim: ShimSource | None = None) -> None:
        """A run gives the `shim` that its wheels are built from."""
        self.shim = shim or ShimSource(project.shim)
        self._project = project
        self._tests = cache(self._digest_tests)

    @cached_property
    def harness(self) -> str:
        parts = [path for path in PACKAGE.iterdir() if path.name not in _NOT_IN_A_RUN]
        return digest(digest_files(PACKAGE, parts), self._project.matrix.limits)

    def from_sources(self, cell: Cell) -> dict[str, str]:
        """Those that a checkout decides, and that are therefore the same on every machine."""
        matrix, lane = self._project.matrix, cell.lane
        inputs = {
            "airflow": cell.airflow.version,
            "python_wanted": matrix.python,
            "shim": self.shim.digest,
            "smoke": self._tests(cell.provider) if lane.runs_smoke_tests else "",
            "gaps": digest(cell.gaps(matrix)),
            "needs": digest(cell.requirements(matrix), cell.test_packages(matrix)),
        }
        # Without a lock of its own, a cell may install any package that has a build.
        builds = matrix.builds
        if lane.pins is PinSource.LOCKFILE:
            try:
                lock = committed_lockfile(self._project, cell)
            except CompatError:
                inputs["lock"] = "unreadable"
            else:
                inputs["lock"] = lock.digest
                builds = {name: builds[name] for name in builds if name in lock.pins}
        inputs["settings"] = digest(
            {name: build.model_dump() for name, build in builds.items()},
            cell.airflow.released.timestamp(),
            matrix.upstream.percent_for(cell.provider) if lane.gated else None,
        )
        if lane.suite is SuiteKind.UNIT:
            upstream = matrix.upstream
            inputs["smoke"] = digest(
                self._unit_test_support, upstream.leave_out, upstream.parts.get(cell.provider)
            )
        return inputs

    def _digest_tests(self, name: str) -> str:
        project = self._project
        matrix, folder = project.matrix, project.source("smoke", name)
        home, provider = folder.parents[1], matrix.providers[name]
        services = [matrix.services[service].model_dump() for service in provider.services]
        # Only some providers have an example.
        example = home.glob(f"examples/{name}")
        texts = [repr(services), *server_scripts.sources(folder), *self._shared_sources]
        scripts = {
            digest_files(smoke, [path])
            for smoke in project.smoke_folders
            for path in server_scripts.used(smoke / server_scripts.FOLDER, texts)
        }
        return digest(
            digest_files(home, [folder, *example]),
            self._shared_tests,
            sorted(scripts),
            provider.model_dump(),
            services,
        )

    @cached_property
    def _unit_test_support(self) -> str:
        folder = PACKAGE / "run" / "incell"
        return digest_files(folder, [folder / name for name in _UNIT_TEST_SUPPORT])

    @cached_property
    def _shared(self) -> list[Path]:
        """What every provider's tests may use of smoke/, whether the project's own or bundled."""
        project = self._project
        others = {*project.matrix.providers, *project.official_providers}
        others |= {server_scripts.FOLDER, "__pycache__"}
        paths = (path for smoke in project.smoke_folders for path in smoke.glob("[!.]*"))
        return [path for path in paths if path.name not in others]

    @cached_property
    def _shared_tests(self) -> str:
        return digest(sorted({digest_files(path.parent, [path]) for path in self._shared}))

    @cached_property
    def _shared_sources(self) -> list[str]:
        return [text for path in self._shared for text in server_scripts.sources(path)]
