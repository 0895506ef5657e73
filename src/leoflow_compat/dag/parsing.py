"""Runs the shim's parser on a DAG file, in a process that has none of the user's variables."""

import contextlib
import json
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from leoflow_compat.config.project import Project
from leoflow_compat.dag.report import Parsed, problem
from leoflow_compat.system.environment import clean_environment
from leoflow_compat.system.watchdog import signal_group


@contextlib.contextmanager
def started(project: Project, dag_file: Path, limit: int) -> Iterator[Callable[[], Parsed]]:
    """The parser works while the block does. Calling the value waits for its report."""
    file = dag_file.absolute()
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile() as output:
        child = subprocess.Popen(
            [sys.executable, "-m", "airflow._leoflow.parser", file],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            cwd=file.parent,
            env=_environment(project, home),
            start_new_session=True,
            # The alarm ends the child even if this process is killed first.
            preexec_fn=lambda: signal.alarm(limit + 5),
        )
        # Popen.wait(timeout) polls, which would add up to 50 ms.
        timer = threading.Timer(limit, signal_group, [child.pid, signal.SIGKILL])

        def report() -> Parsed:
            status = child.wait()
            output.seek(0)
            try:
                parsed: Parsed = json.load(output)
            except ValueError:
                return _ended(file, status, limit)
            return parsed

        try:
            timer.start()
            yield report
        finally:
            timer.cancel()
            signal_group(child.pid, signal.SIGKILL)
            child.wait()


def _environment(project: Project, home: str) -> dict[str, str]:
    return {
        **clean_environment(home),
        "PYTHONPATH": str(project.shim / "src"),
        "PYTHONSAFEPATH": "1",
        # Bytecode is kept for speed, but never in the user's project.
        "PYTHONPYCACHEPREFIX": str(project.cache / "bytecode" / "parser"),
    }


def _ended(file: Path, status: int, limit: int) -> Parsed:
    if status == -signal.SIGKILL:
        message = f"It was stopped, as it did not load in {limit} s. Move slow work into a task."
    elif status < 0:
        message = f"Python crashed while it loaded: {signal.strsignal(-status)}."
    else:
        message = f"Python exited with status {status} while it loaded."
    return Parsed(
        dags=[], providers=[], problems=[problem("error", message, file, None)], unresolved=[]
    )
