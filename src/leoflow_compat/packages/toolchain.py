"""Builds the tools of one run. Whoever opens it hands each part only the tools that it needs."""

from functools import cached_property

from leoflow_compat.config.project import Project
from leoflow_compat.packages.conda import Conda
from leoflow_compat.packages.resolver import Resolver
from leoflow_compat.packages.venv import Venvs
from leoflow_compat.packages.wheel import Wheels
from leoflow_compat.system.cache import Cache
from leoflow_compat.system.supervisor import Supervisor
from leoflow_compat.system.uv import Uv


class Toolchain:
    def __init__(self, project: Project) -> None:
        self._project = project
        matrix = project.matrix
        self.supervisor = Supervisor(project.server_cache / "runs")
        self.cache = Cache(project.cache, self.supervisor)
        self.server_cache = Cache(project.server_cache, self.supervisor)
        self.uv = Uv(self.supervisor, project.cache, matrix.python, matrix.limits.install)
        self.conda = Conda(self.supervisor, self.server_cache, matrix.limits.install)
        self.venvs = Venvs(self.uv, self.conda, self.cache, matrix.builds)

    def __enter__(self) -> "Toolchain":
        return self

    def __exit__(self, *_: object) -> None:
        self.supervisor.close()

    @cached_property
    def wheels(self) -> Wheels:
        return Wheels(self.uv, self.cache, self._project.shim, self._project.extras)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self._project, self.uv, self.cache, self.wheels)
