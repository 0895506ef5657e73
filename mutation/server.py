"""Runs in a suite's venv. For each line of input it runs pytest in a fork, and prints the result.

Importing the libraries once, here, saves most of the cost of a fault. The shim is never imported
before the fork.
"""

import contextlib
import gc
import importlib
import json
import os
import resource
import signal
import sys
import tempfile
import time
from pathlib import Path
from typing import IO, Any

import pytest

_LIBRARIES = (
    "aiohttp asyncio google.auth.transport.requests jinja2.sandbox jsonschema pendulum psycopg "
    "pydantic redis requests sqlalchemy tenacity unittest.mock upath yaml"
)
_MEMORY = 4 * 2**30


class Plugin:
    """Runs the chosen tests in order. Reports go to a file, as the shim masks pytest's output."""

    def __init__(self, chosen: list[str], file: IO[str]) -> None:
        self._chosen, self._file = chosen, file

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        by_name = {item.nodeid: item for item in items}
        items[:] = [by_name[name] for name in self._chosen or by_name]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        """For the probes of a process that does not inherit pytest's variable."""
        Path(sys.prefix, "running").write_text(f"{nodeid} (child)", "utf-8")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        row = [report.nodeid, report.outcome, report.duration, report.longreprtext]
        print(json.dumps(row), file=self._file, flush=True)


def run(
    arguments: list[str], chosen: list[str], cpu: int, wait: int
) -> tuple[int | None, list[Any]]:
    """pytest's status, or None if it outlasted `wait` seconds; and its reports."""
    with tempfile.TemporaryFile("w+") as reports, tempfile.TemporaryDirectory() as folder:
        if not (child := os.fork()):
            try:
                os.setsid()
                for descriptor in range(3):
                    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
                resource.setrlimit(resource.RLIMIT_CPU, (cpu, cpu))
                resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
                plugins = [Plugin(chosen, reports)]
                os._exit(pytest.main([f"--basetemp={folder}/t", *arguments], plugins))
            finally:
                os._exit(1)
        deadline = time.monotonic() + wait
        while not (ended := os.waitpid(child, os.WNOHANG))[0] and time.monotonic() < deadline:
            time.sleep(0.02)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
        if not ended[0]:
            os.waitpid(child, 0)
        reports.seek(0)
        rows = [json.loads(line) for line in reports if line.endswith("\n")]
    return os.waitstatus_to_exitcode(ended[1]) if ended[0] else None, rows


if __name__ == "__main__":
    for name in _LIBRARIES.split():
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    gc.freeze()
    for line in sys.stdin:
        print(json.dumps(run(*json.loads(line))), flush=True)
