"""What every kind of service offers a cell."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from leoflow_compat.config.matrix import Limits, Settings
from leoflow_compat.errors import InfrastructureError
from leoflow_compat.system.failure import with_reason
from leoflow_compat.system.passwords import Passwords
from leoflow_compat.system.supervisor import NOBODY, Command, Supervisor, read_output

LOOPBACK = "127.0.0.1"
T = TypeVar("T")


@dataclass(frozen=True)
class Access:
    """A cell's way into a server."""

    addresses: list[tuple[str, int]]
    settings: Settings = field(default_factory=Settings)
    """Connections and variables to deliver as they are."""
    values: dict[str, str] = field(default_factory=dict)
    """For the placeholders of the service's own table."""


class Server(Protocol):
    @property
    def backend(self) -> str: ...

    @property
    def version(self) -> str: ...

    def lease(self, namespace: str) -> AbstractContextManager[Access]: ...

    def is_alive(self) -> bool:
        """False only if it has ended. A server that is slow to answer is alive."""

    def stop(self) -> None: ...


class Launcher(Protocol):
    def identity(self) -> str:
        """Changes when the server's version does. Finding it starts nothing."""

    def start(self) -> Server: ...


class PortTakenError(InfrastructureError):
    pass


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def is_closed(port: int) -> bool:
    """Whether nothing listens. A port that is slow to accept has a listener."""
    try:
        socket.create_connection((LOOPBACK, port), timeout=1).close()
    except OSError as error:
        return isinstance(error, ConnectionRefusedError)
    return False


def hand_over(folder: Path) -> None:
    """Give a folder and all in it to the user that runs an unprivileged server."""
    if os.geteuid() == 0:
        for path in (folder, *folder.rglob("*")):
            os.chown(path, NOBODY, NOBODY)


def on_free_ports(start: Callable[[], T]) -> T:
    """Another program can take a port between our choosing it and the server's binding it."""
    for _ in range(3):
        try:
            return start()
        except PortTakenError:
            continue
    return start()


@dataclass(frozen=True)
class Starter:
    """Starts servers and waits for them."""

    supervisor: Supervisor
    limits: Limits
    passwords: Passwords

    def spawn(
        self,
        name: str,
        command: Command,
        *,
        folder: Path,
        env: Mapping[str, str],
        is_ready: Callable[[str], bool],
        unprivileged: bool = False,
        stop_signal: int = signal.SIGKILL,
    ) -> subprocess.Popen[bytes]:
        """A local server that is ready. `is_ready` is given its output so far."""
        log = self.supervisor.scratch(name) / "server.log"
        process = self.supervisor.spawn(
            command,
            log=log,
            env=env,
            cwd=folder,
            unprivileged=unprivileged,
            stop_signal=stop_signal,
        )
        try:
            self.wait(
                name,
                is_ready=lambda: is_ready(read_output(log)),
                is_running=lambda: process.poll() is None,
                output=lambda: read_output(log),
            )
        except InfrastructureError:
            self.supervisor.stop(process)
            raise
        return process

    def wait(
        self,
        name: str,
        *,
        is_ready: Callable[[], bool],
        is_running: Callable[[], bool],
        output: Callable[[], str],
    ) -> None:
        deadline = time.monotonic() + self.limits.start
        while True:
            # Only a probe that began after the deadline shows that the server missed it.
            is_late = time.monotonic() > deadline
            if is_ready():
                return
            self.supervisor.raise_if_stopping()
            running = is_running()
            if not running or is_late:
                said = output()
                late = f"was not ready within {self.limits.start} s (limits.start)"
                why = late if running else "exited at start"
                kind = PortTakenError if "already in use" in said.lower() else InfrastructureError
                raise kind(with_reason(f"The {name} server {why}", said))
            time.sleep(0.01)
