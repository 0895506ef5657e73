"""Starts each service once a run, and starts it again if it dies."""

from __future__ import annotations

import threading
from collections.abc import Iterable

from leoflow_compat.config.project import Project
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.services.backends import Backends
from leoflow_compat.services.server import Server
from leoflow_compat.system.once import Once
from leoflow_compat.system.passwords import Passwords


class Pool:
    def __init__(self, project: Project, tools: Toolchain) -> None:
        self.passwords = Passwords()
        self._supervisor = tools.supervisor
        self._launcher = Backends(project, tools, self.passwords).launcher
        self._identities: Once[str] = Once()
        self._servers: Once[Server] = Once()
        self._dead: dict[str, set[Server]] = {name: set() for name in project.matrix.services}
        self._started: list[Server] = []
        self._starters: dict[str, threading.Thread] = {}

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *_: object) -> None:
        self._supervisor.interrupt()
        for starter in list(self._starters.values()):
            starter.join()
        for server in self._started:
            server.stop()

    def identity(self, name: str) -> str:
        return self._identities.get(name, lambda: self._launcher(name).identity())

    def warm(self, names: Iterable[str]) -> None:
        """Start these in the background, while venvs are built."""

        def start(name: str) -> None:
            try:
                self._current(name)
            except BaseException:
                return  # `Once` raises it again in each cell that needs the server.

        for name in names:
            starter = threading.Thread(target=start, args=[name])
            if self._starters.setdefault(name, starter) is starter:
                starter.start()

    def get(self, name: str) -> Server:
        server = self._current(name)
        if not server.is_alive():
            self._dead[name].add(server)
            server.stop()
            server = self._current(name)
        return server

    def _current(self, name: str) -> Server:
        def start() -> Server:
            self.identity(name)
            server = self._launcher(name).start()
            self._started.append(server)
            return server

        return self._servers.get((name, len(self._dead[name])), start)
