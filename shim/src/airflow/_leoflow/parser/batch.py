"""Reports on many DAG files, each in a forked process that is stopped if it takes too long.

The one argument is a JSON file with `leoflow`, `installed`, `timeout` and `jobs`. A job has the
DAG's `file`, more `paths` for its modules, and the file `report` to write.
"""

import contextlib
import importlib
import json
import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from functools import partial
from typing import IO, Any

from airflow._leoflow import task_output
from airflow._leoflow.parser import source
from airflow._leoflow.parser.policy import policy_for
from airflow._leoflow.parser.problems import Entry
from airflow._leoflow.parser.report import report_on

_KEPT_OUTPUT = 600


def main(batch: Entry) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    groups: dict[tuple[str, ...], list[Entry]] = {}
    for job in batch["jobs"]:
        groups.setdefault(_libraries(job) if batch["installed"] else (), []).append(job)
    for libraries, jobs in groups.items():
        if libraries and len(jobs) > 1:
            os.waitpid(_fork(partial(_share, libraries, jobs, batch)), 0)
        else:
            for job in jobs:
                _supervise(job, batch)


def _libraries(job: Entry) -> tuple[str, ...]:
    """Return the modules outside the project that its files are sure to import."""
    folders = [os.path.dirname(job["file"]), *job["paths"]]
    found = source.all_imports([job["file"]], folders)
    sure = [i for i in found if not (i.level or i.conditional or i.optional or i.fallback_for)]
    return tuple(sorted({i.module for i in sure if not any(source.local_files(i, folders))}))


def _share(libraries: tuple[str, ...], jobs: list[Entry], batch: Entry) -> None:
    """Import once what all of these files would import. If that hangs, none gets a report."""
    signal.alarm(batch["timeout"])
    for name in libraries:
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    signal.alarm(0)
    for job in jobs:
        _supervise(job, batch)


def _supervise(job: Entry, batch: Entry) -> None:
    timed_out = False

    def stop(*_: object) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child, signal.SIGKILL)

    def time_out(*_: object) -> None:
        nonlocal timed_out
        timed_out = True
        stop()

    with tempfile.TemporaryFile() as output:
        child = _fork(partial(_report, job, batch, output))
        try:
            signal.signal(signal.SIGALRM, time_out)
            signal.alarm(batch["timeout"])
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        finally:
            signal.alarm(0)
            stop()
        if not os.path.exists(job["report"]):
            output.seek(max(0, output.seek(0, os.SEEK_END) - _KEPT_OUTPUT))
            said = output.read().decode(errors="replace")
            _write(job, {"status": None if timed_out else status, "output": said})


def _report(job: Entry, batch: Entry, output: IO[bytes]) -> None:
    os.setsid()
    for number in (signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    # This ends the process even if the one that times it is killed first.
    signal.alarm(batch["timeout"] + 5)
    for descriptor in (1, 2):
        os.dup2(output.fileno(), descriptor)
    task_output.remember()
    os.chdir(job["paths"][-1] if job["paths"] else os.path.dirname(job["file"]))
    policy = policy_for(batch["leoflow"])
    _write(job, report_on(job["file"], policy, installed=batch["installed"], paths=job["paths"]))


def _write(job: Entry, report: Entry) -> None:
    with open(draft := f"{job['report']}.draft", "w", encoding="utf-8") as file:
        json.dump(report, file)
    os.replace(draft, job["report"])


def _fork(work: Callable[[], Any]) -> int:
    if child := os.fork():
        return child
    try:
        work()
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)
    # Threads that a DAG started must not keep the process alive.
    os._exit(0)


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as described:
        main(json.load(described))
    os._exit(0)
