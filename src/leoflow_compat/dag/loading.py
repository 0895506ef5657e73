"""Runs the shim's parser on DAG files, in processes that have none of the user's variables."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from leoflow_compat.dag.report import Parsed, not_loaded, problem
from leoflow_compat.dag.subjects import Subject
from leoflow_compat.system import truncated_bytecode
from leoflow_compat.system.environment import clean_environment
from leoflow_compat.text import last_lines

# A process of its own imports every library again, which only this many files make up for.
_FILES_A_PROCESS = 8


class Interpreter(NamedTuple):
    python: Path
    bytecode: Path
    """Bytecode is kept for speed, but never in the user's project."""
    shim: Path | None = None
    """The shim's source, if it is not installed. Other packages are then placeholders."""


class _Batch(NamedTuple):
    interpreter: Interpreter
    subjects: dict[int, Subject]


class Loader:
    def __init__(self, leoflow: str | None, limit: int, variables: Mapping[str, str]) -> None:
        self._leoflow = leoflow
        self._limit = limit
        self._variables = variables

    def load(self, jobs: Sequence[tuple[Interpreter, Subject]]) -> list[Parsed]:
        """The report on each subject's DAG file, which it must have."""
        started = time.time()
        reports = self._load(jobs)
        failed = {
            interpreter
            for (interpreter, _), report in zip(jobs, reports, strict=True)
            if any(each["kind"] == "error" for each in report["problems"])
        }
        # An installed package's bytecode is beside the prefix, which only links to it.
        mended = [
            truncated_bytecode.remove(python, bytecode if shim else bytecode.parent, since=started)
            for python, bytecode, shim in failed
        ]
        return self._load(jobs) if any(mended) else reports

    def _load(self, jobs: Sequence[tuple[Interpreter, Subject]]) -> list[Parsed]:
        cores = os.cpu_count() or 1
        waiting = deque(_batches(jobs, cores))
        running: deque[tuple[_Batch, Path, subprocess.Popen[bytes]]] = deque()
        reports: dict[int, Parsed] = {}
        with contextlib.ExitStack() as stack:
            while waiting or running:
                while waiting and len(running) < cores:
                    batch = waiting.popleft()
                    running.append((batch, *stack.enter_context(self._started(batch))))
                batch, folder, process = running.popleft()
                status = process.wait()
                for number, subject in batch.subjects.items():
                    if (file := folder / f"{number}.json").exists():
                        reports[number] = self._parsed(subject, json.loads(file.read_bytes()))
                    elif len(batch.subjects) > 1:
                        # Only alone does it show whether this file is what ended the process.
                        waiting.append(_Batch(batch.interpreter, {number: subject}))
                    else:
                        output = (folder / "log").read_text(encoding="utf-8", errors="replace")
                        ended = {"status": status, "output": output}
                        reports[number] = self._parsed(subject, ended)
        return [reports[number] for number in range(len(jobs))]

    @contextlib.contextmanager
    def _started(self, batch: _Batch) -> Iterator[tuple[Path, "subprocess.Popen[bytes]"]]:
        python, bytecode, shim = batch.interpreter
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            folder = Path(name)
            (home := folder / "home").mkdir()
            jobs = [_job(each, folder / f"{n}.json") for n, each in batch.subjects.items()]
            settings = {"leoflow": self._leoflow, "installed": not shim, "timeout": self._limit}
            (folder / "batch").write_text(json.dumps({**settings, "jobs": jobs}))
            env = {**clean_environment(home), "PATH": f"{python.parent}:{os.defpath}"}
            env |= {n: v for n, v in self._variables.items() if not n.startswith("PYTHON")}
            env |= {"PYTHONPYCACHEPREFIX": str(bytecode)}
            with (folder / "log").open("wb") as log:
                process = subprocess.Popen(
                    [python, "-m", "airflow._leoflow.parser.batch", folder / "batch"],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    cwd=home,
                    env=env | ({"PYTHONPATH": str(shim)} if shim else {}),
                    start_new_session=True,
                )
            try:
                yield folder, process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGTERM)
                    process.wait()

    def _parsed(self, subject: Subject, report: Any) -> Parsed:
        if "status" in report:
            message = self._ending(report["status"], report["output"])
            return not_loaded(problem("error", message, str(subject.dag_file), None))
        for each in report["problems"]:
            if each.pop("unset", None):
                each["message"] += " Give what it needs with --env-file."
        parsed: Parsed = report
        parsed.setdefault("absent", [])
        return parsed

    def _ending(self, status: int | None, output: str) -> str:
        if status is None:
            what = (
                f"It did not load in {self._limit} s and was stopped. Move slow work into a task."
            )
        elif status == -signal.SIGKILL:
            what = "Python was killed (SIGKILL) while it loaded, perhaps for want of memory."
        elif status < 0:
            what = f"A signal ended Python while it loaded: {signal.strsignal(-status)}."
        else:
            what = f"Python exited with status {status} while it loaded."
        for value in sorted(self._variables.values(), key=len, reverse=True):
            output = output.replace(value, "***") if len(value) > 4 else output
        return f"{what} Its last output: {last_lines(output, 3)}" if output.strip() else what


def _batches(jobs: Sequence[tuple[Interpreter, Subject]], cores: int) -> Iterator[_Batch]:
    numbers: dict[Interpreter, list[int]] = {}
    for number, (interpreter, _) in enumerate(jobs):
        numbers.setdefault(interpreter, []).append(number)
    for interpreter, own in numbers.items():
        count = max(1, min(cores, len(own) // _FILES_A_PROCESS))
        for start in range(count):
            yield _Batch(interpreter, {number: jobs[number][1] for number in own[start::count]})


def _job(subject: Subject, report: Path) -> dict[str, object]:
    paths = [os.path.abspath(subject.config.path.parent)] if subject.config else []
    return {"file": os.path.abspath(str(subject.dag_file)), "paths": paths, "report": str(report)}
