"""Runs the shim's parser on DAG files, in processes that have none of the user's variables."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from leoflow_compat.config.project import Project
from leoflow_compat.dag.report import Parsed, not_loaded, problem
from leoflow_compat.system import truncated_bytecode
from leoflow_compat.system.environment import clean_environment
from leoflow_compat.text import last_lines

if TYPE_CHECKING:
    from leoflow_compat.dag.subjects import Subject

# A process of its own imports every library again, which only this many files make up for.
_FILES_A_PROCESS = 8


class Interpreter(NamedTuple):
    python: Path
    bytecode: Path
    """Bytecode is kept for speed, but never in the user's project."""
    shim: Path | None = None
    """The shim's source, if it is not installed. Other packages are then placeholders."""


def parser_mode(project: Project) -> Interpreter:
    bytecode = project.cache / "bytecode" / "parser"
    return Interpreter(Path(sys.executable), bytecode, project.shim / "src")


class _Batch(NamedTuple):
    interpreter: Interpreter
    subjects: dict[int, Subject]


class _Process(NamedTuple):
    popen: subprocess.Popen[bytes]
    folder: Path


class Loader(contextlib.ExitStack):
    """Leaving it stops whatever is still loading."""

    def __init__(self, limit: int, variables: Mapping[str, str]) -> None:
        super().__init__()
        self._limit = limit
        self._variables = variables
        self._ready: dict[Interpreter, _Process] = {}

    def start_early(self, interpreter: Interpreter) -> None:
        """Let the first process import the shim while the caller finds out what to load."""
        self._ready[interpreter] = self._start(interpreter)

    def load(
        self, jobs: Sequence[tuple[Interpreter, Subject]], leoflow: str | None
    ) -> list[Parsed]:
        """The report on each subject's DAG file, which it must have."""
        started = time.time()
        reports = self._load(jobs, leoflow)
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
        return self._load(jobs, leoflow) if any(mended) else reports

    def _load(
        self, jobs: Sequence[tuple[Interpreter, Subject]], leoflow: str | None
    ) -> list[Parsed]:
        cores = os.cpu_count() or 1
        waiting = deque(_batches(jobs, cores))
        running: deque[tuple[_Batch, _Process]] = deque()
        reports: dict[int, Parsed] = {}
        while waiting or running:
            while waiting and len(running) < cores:
                batch = waiting.popleft()
                running.append((batch, self._send(batch, leoflow)))
            batch, (popen, folder) = running.popleft()
            status = popen.wait()
            for number, subject in batch.subjects.items():
                if (file := folder / f"{number}.json").exists():
                    reports[number] = self._parsed(subject, json.loads(file.read_bytes()))
                elif len(batch.subjects) > 1:
                    # Only alone does it show whether this file is what ended the process.
                    waiting.append(_Batch(batch.interpreter, {number: subject}))
                else:
                    output = (folder / "log").read_text(encoding="utf-8", errors="replace")
                    reports[number] = self._parsed(subject, {"status": status, "output": output})
        return [reports[number] for number in range(len(jobs))]

    def _send(self, batch: _Batch, leoflow: str | None) -> _Process:
        process = self._ready.pop(batch.interpreter, None) or self._start(batch.interpreter)
        jobs = [_job(each, process.folder / f"{n}.json") for n, each in batch.subjects.items()]
        installed = not batch.interpreter.shim
        work = {"leoflow": leoflow, "installed": installed, "timeout": self._limit, "jobs": jobs}
        if pipe := process.popen.stdin:
            with contextlib.suppress(BrokenPipeError), pipe:
                pipe.write(json.dumps(work).encode())
        return process

    def _start(self, interpreter: Interpreter) -> _Process:
        python, bytecode, shim = interpreter
        folder = Path(self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        (home := folder / "home").mkdir()
        env = {**clean_environment(home), "PATH": f"{python.parent}:{os.defpath}"}
        env |= {name: text for name, text in self._variables.items() if name[:6] != "PYTHON"}
        env |= {"PYTHONPYCACHEPREFIX": str(bytecode), **({"PYTHONPATH": str(shim)} if shim else {})}
        with (folder / "log").open("wb") as log:
            popen = subprocess.Popen(
                [python, "-m", "airflow._leoflow.parser.batch", "/dev/stdin"],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd=home,
                env=env,
                start_new_session=True,
            )
        self.enter_context(popen)
        self.callback(_stop, popen)
        return _Process(popen, folder)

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


def _stop(popen: subprocess.Popen[bytes]) -> None:
    """On this signal the parser stops the file that it is loading, and what that started."""
    if popen.poll() is None:
        os.killpg(popen.pid, signal.SIGTERM)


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
