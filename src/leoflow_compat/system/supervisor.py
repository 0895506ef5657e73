"""Starts every child process of a run, so that none outlives it."""

import contextlib
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from leoflow_compat.errors import InfrastructureError, Interrupted
from leoflow_compat.system import watchdog
from leoflow_compat.system.failure import with_reason
from leoflow_compat.system.storage import digest

NOBODY = 65534
KEPT_OUTPUT_BYTES = 500_000
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Finished:
    status: int | None
    """None if the time limit ended it."""
    output: str


class Supervisor:
    """Owns a scratch folder and the processes that use it.

    A run is alive while it holds the lock in its folder. Its id starts with `owner`, which only
    runs that can see that lock share, so a later run can tell its own leftovers from others' work.
    """

    def __init__(self, runs: Path) -> None:
        self._runs = runs
        self.owner = "lf" + digest(socket.gethostname(), runs)[:6]
        self.id = self.owner + secrets.token_hex(4)
        self.folder = runs / self.id
        self._processes: dict[subprocess.Popen[bytes], int] = {}
        self._mutex = threading.Lock()
        self._stopping = threading.Event()
        make_reachable(runs)
        self._alive = FileLock(self.folder / "alive", thread_local=False)
        with FileLock(runs / ".lock"):
            for folder in runs.glob("lf*"):
                if self.has_ended(folder.name):
                    shutil.rmtree(folder, ignore_errors=True)
            make_reachable(self.folder)
            self._alive.acquire()
        self._watchdog = subprocess.Popen(
            [sys.executable, "-I", "-S", watchdog.__file__, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def has_ended(self, name: str) -> bool:
        """Whether `name` starts with the id of one of this owner's runs that is over."""
        folder = self._runs / name[: len(self.id)]
        if not name.startswith(self.owner):
            return False
        if not folder.exists():
            return True
        try:
            with FileLock(folder / "alive", timeout=0):
                return True
        except Timeout:
            return False

    def scratch(self, name: str) -> Path:
        """A new private folder that is removed with the run."""
        self.raise_if_stopping()
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.folder))

    def raise_if_stopping(self) -> None:
        if self._stopping.is_set():
            raise Interrupted

    def spawn(
        self,
        command: Command,
        *,
        log: Path,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        unprivileged: bool = False,
        stop_signal: int = signal.SIGKILL,
    ) -> subprocess.Popen[bytes]:
        user = NOBODY if unprivileged and os.geteuid() == 0 else None
        with self._mutex:
            self.raise_if_stopping()
            with log.open("ab") as output:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    env=env,
                    cwd=cwd or self.folder,
                    user=user,
                    group=user,
                    extra_groups=[] if user else None,
                    start_new_session=True,
                )
            self._processes[process] = stop_signal
            self._tell_watchdog(process, stop_signal)
        return process

    def run(
        self,
        command: Command,
        *,
        limit: float,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        unprivileged: bool = False,
    ) -> Finished:
        log = self.scratch("output") / "log"
        process = self.spawn(command, log=log, env=env, cwd=cwd, unprivileged=unprivileged)
        # Popen.wait(timeout) polls, which would add up to 50 ms to every command.
        timer = threading.Timer(limit, self.stop, [process])
        timer.daemon = True
        timer.start()
        status = process.wait()
        with self._mutex:
            timed_out = process not in self._processes
        timer.cancel()
        self.stop(process)
        self.raise_if_stopping()
        output = read_output(log)
        shutil.rmtree(log.parent, ignore_errors=True)
        return Finished(None if timed_out else status, output)

    def run_or_raise(
        self,
        command: Command,
        *,
        doing: str,
        limit: float,
        env: Mapping[str, str] | None = None,
        unprivileged: bool = False,
    ) -> None:
        """`doing` finishes the sentence "Could not ..." of the error."""
        finished = self.run(command, limit=limit, env=env, unprivileged=unprivileged)
        if finished.status is None:
            raise InfrastructureError(f"Could not {doing} within {limit} s.")
        if finished.status != 0:
            raise InfrastructureError(with_reason(f"Could not {doing}", finished.output))

    def stop(self, process: subprocess.Popen[bytes]) -> None:
        """End a process and whatever it started."""
        with self._mutex:
            stop_signal = self._processes.pop(process, None)
        if stop_signal is None:
            return
        watchdog.signal_group(process.pid, stop_signal)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(watchdog.GRACE_SECONDS)
        watchdog.signal_group(process.pid, signal.SIGKILL)
        with self._mutex:
            self._tell_watchdog(process, 0)

    def interrupt(self) -> None:
        """End every process and refuse new ones."""
        with self._mutex:
            self._stopping.set()
            processes = list(self._processes)
        for process in processes:
            self.stop(process)

    def close(self) -> None:
        self.interrupt()
        with self._mutex:
            self._watchdog.communicate()
        self._alive.release()

    def _tell_watchdog(self, process: subprocess.Popen[bytes], stop_signal: int) -> None:
        pipe = self._watchdog.stdin
        if pipe and not pipe.closed:
            pipe.write(f"{process.pid} {int(stop_signal)}\n".encode())


def make_reachable(folder: Path) -> None:
    """Create a folder that an unprivileged server can pass through, whatever the umask."""
    if not folder.exists():
        make_reachable(folder.parent)
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)


def read_output(log: Path) -> str:
    """A process's output; of a very long one, its start and its end."""
    with log.open("rb") as file:
        data = file.read(KEPT_OUTPUT_BYTES)
        if (cut := log.stat().st_size - 2 * KEPT_OUTPUT_BYTES) > 0:
            file.seek(cut, os.SEEK_CUR)
            data += f"\n[{cut} bytes left out]\n".encode()
        data += file.read(KEPT_OUTPUT_BYTES)
    return data.decode(errors="replace")
