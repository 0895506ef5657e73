"""Chooses where each service runs, and hands its launcher the tools for that."""

import os
from functools import partial
from pathlib import Path

from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError, InfrastructureError
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.services import external
from leoflow_compat.services.local import Local
from leoflow_compat.services.program import Program
from leoflow_compat.services.server import Launcher, Starter
from leoflow_compat.system.once import Once
from leoflow_compat.system.passwords import Passwords

BACKEND = "LEOFLOW_COMPAT_BACKEND"
BACKENDS = ("auto", "container", "local")


class Backends:
    def __init__(self, project: Project, tools: Toolchain, passwords: Passwords) -> None:
        self._project = project
        self._tools = tools
        self._starter = Starter(tools.supervisor, project.matrix.limits, passwords)
        self._backend = os.environ.get(BACKEND) or "auto"
        if self._backend not in BACKENDS:
            raise CompatError(f"{BACKEND} must be one of: {', '.join(BACKENDS)}.")
        self._engine: Once[bool] = Once()

    def launcher(self, name: str) -> Launcher:
        service, starter, tools = self._project.matrix.services[name], self._starter, self._tools
        if service.command:
            smoke = partial(self._project.source, "smoke")
            return Program(name, service, starter, tools.uv, tools.conda, tools.cache, smoke)
        if os.environ.get(external.variable(name)):
            return external.External(name, starter)
        local = Local(name, service.conda, starter, tools.conda, tools.server_cache)
        if self._engine.get(None, self._has_engine):
            from leoflow_compat.services.container import Container

            fallback = local if self._backend == "auto" else None
            return Container(name, str(service.image), starter, fallback)
        return local

    def _has_engine(self) -> bool:
        if self._backend == "local" or (self._backend == "auto" and not _docker_is_set_up()):
            return False
        from leoflow_compat.services import container

        if container.engine_answers(self._starter.limits.start):
            container.remove_leftovers(self._starter.supervisor)
            return True
        if self._backend == "container":
            raise InfrastructureError(f"{BACKEND} is container, but no Docker engine answers.")
        return False


def _docker_is_set_up() -> bool:
    """Spares a machine with no trace of Docker the half second that its client takes to load."""
    traces = ["/var/run/docker.sock", "~/.docker/contexts", "~/.testcontainers.properties"]
    return "DOCKER_HOST" in os.environ or any(
        os.path.exists(Path(trace).expanduser()) for trace in traces
    )
