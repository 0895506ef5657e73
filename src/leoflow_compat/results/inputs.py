"""Digests of everything that a result depends on. They decide what is reused and what is stale."""

from functools import cache, cached_property

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.lanes import PinSource
from leoflow_compat.config.project import PACKAGE, Project
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.resolver import committed_lockfile
from leoflow_compat.packages.wheel import shim_digest
from leoflow_compat.system.storage import digest, digest_files


class Inputs:
    def __init__(self, project: Project, shim: str | None = None) -> None:
        """A run gives the digest of the `shim` that its wheels are built from."""
        self._shim = shim or shim_digest(project.shim)
        self._project = project
        self._tests = cache(self._digest_tests)

    @cached_property
    def harness(self) -> str:
        parts = [path for path in PACKAGE.iterdir() if path.name not in ("bundle", "__pycache__")]
        return digest(digest_files(PACKAGE, parts), self._project.matrix.limits)

    def from_sources(self, cell: Cell) -> dict[str, str]:
        """Those that a checkout decides, and that are therefore the same on every machine."""
        matrix = self._project.matrix
        inputs = {
            "airflow": cell.airflow.version,
            "python_wanted": matrix.python,
            "shim": self._shim,
            "smoke": self._tests(cell.provider) if cell.lane.runs_smoke_tests else "",
            "gaps": digest(cell.gaps(matrix)),
            "needs": digest(cell.requirements(matrix), cell.test_packages(matrix)),
        }
        if cell.lane.pins in (PinSource.LOCKFILE, PinSource.LOCKED_PROVIDERS):
            try:
                inputs["lock"] = committed_lockfile(self._project, cell).digest
            except CompatError:
                inputs["lock"] = "unreadable"
        return inputs

    def _digest_tests(self, name: str) -> str:
        matrix, folder = self._project.matrix, self._project.source("smoke", name)
        home, provider = folder.parents[1], matrix.providers[name]
        # Only some providers have an example.
        example = home.glob(f"examples/{name}")
        return digest(
            digest_files(home, [folder, *example]),
            self._shared_tests,
            provider.model_dump(),
            [matrix.services[service].model_dump() for service in provider.services],
        )

    @cached_property
    def _shared_tests(self) -> str:
        """All in smoke/ that is no provider's folder, whether the project's own or bundled."""
        project = self._project
        providers = {*project.matrix.providers, *project.official_providers, "__pycache__"}
        found = {
            digest_files(smoke, [path])
            for smoke in project.smoke_folders
            for path in smoke.glob("[!.]*")
            if path.name not in providers
        }
        return digest(sorted(found))
