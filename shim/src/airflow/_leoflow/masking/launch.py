"""Starts the filter's program as no child of the task's, and outside its process group."""

import contextlib
import os
import sys
from collections.abc import Iterator

from airflow._leoflow.masking.filter_process import DESCRIPTORS, FIRST_DESCRIPTOR

_SHELL = "/bin/sh"
# The shell returns at once, so the task goes on while Python starts.
_IN_BACKGROUND = """trap '' HUP INT TERM; "$@" &"""
_PROGRAM = """import sys
sys.path[0] = sys.argv[1]
from filter_process.main import main
main(int(sys.argv[2]))"""
# The rest of the environment holds the secrets.
_NEEDED_VARIABLES = ("DYLD_LIBRARY_PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX")
_SETTINGS = {
    # Python then looks for no better locale.
    "LC_ALL": "C",
    # glibc then keeps its memory between chunks, which halves the filter's work.
    "MALLOC_MMAP_THRESHOLD_": "4000000",
    "MALLOC_TOP_PAD_": "4000000",
}


def launch(descriptors: list[int]) -> None:
    """Start a filter for each four descriptors."""
    if not os.access(sys.executable or "", os.X_OK):
        raise OSError(f"Python is not at {sys.executable!r}")
    folder = os.path.dirname(os.path.abspath(__file__))
    flags = "-SB" if sys.dont_write_bytecode else "-S"
    command = [sys.executable, flags, "-c", _PROGRAM, folder, str(len(descriptors) // DESCRIPTORS)]
    if os.access(_SHELL, os.X_OK):
        command = [_SHELL, "-c", _IN_BACKGROUND, "sh", *command]
    environment = _SETTINGS | {n: os.environ[n] for n in _NEEDED_VARIABLES if n in os.environ}
    actions = [
        (os.POSIX_SPAWN_DUP2, descriptor, number)
        for number, descriptor in enumerate(descriptors, FIRST_DESCRIPTOR)
    ]
    # Only a task that has imported `signal` can have a handler.
    with _no_child_signal() if "signal" in sys.modules else contextlib.nullcontext():
        pid = os.posix_spawn(command[0], command, environment, file_actions=actions, setpgroup=0)
        # A task that ignores SIGCHLD gets no status.
        with contextlib.suppress(ChildProcessError):
            if status := os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]):
                raise OSError(f"{command[0]} ended with status {status}")


@contextlib.contextmanager
def _no_child_signal() -> Iterator[None]:
    """Keep the task's handler from waiting for a child that is not its own."""
    import signal

    previous = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    try:
        yield
    finally:
        # Another thread may take the signal at any moment, so this must not wait for it.
        if hasattr(signal, "sigtimedwait") and not _has_an_ended_child():
            signal.sigtimedwait([signal.SIGCHLD], 0)
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def _has_an_ended_child() -> bool:
    try:
        return os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
    except ChildProcessError:
        return False
