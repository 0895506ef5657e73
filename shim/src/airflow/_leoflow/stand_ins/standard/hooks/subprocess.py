import contextlib
import os
import signal
import subprocess
import tempfile
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from airflow.sdk.bases.hook import BaseHook


class SubprocessResult(NamedTuple):
    exit_code: int
    output: str


def working_directory(cwd: str | None = None) -> AbstractContextManager[str]:
    if cwd is None:
        return tempfile.TemporaryDirectory(prefix="airflowtmp")
    return contextlib.nullcontext(cwd)


class SubprocessHook(BaseHook):
    """Runs a command in a session of its own, so that one signal reaches all its children."""

    sub_process: Any = None

    def run_command(
        self,
        command: list[str],
        env: dict[str, str] | None = None,
        output_encoding: str = "utf-8",
        cwd: str | None = None,
    ) -> SubprocessResult:
        self.log.info("Running command: %s", command)
        line = ""
        with (
            working_directory(cwd) as folder,
            subprocess.Popen(
                command,
                cwd=folder,
                env=env,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            ) as self.sub_process,
        ):
            try:
                for raw in self.sub_process.stdout:
                    line = raw.decode(output_encoding, "backslashreplace").rstrip()
                    self.log.info("%s", line)
            except BaseException:
                self.send_sigterm()
                raise
        return SubprocessResult(self.sub_process.returncode, line)

    def send_sigterm(self) -> None:
        # Until the shell has been waited for, its id cannot have passed to another process.
        if self.sub_process and self.sub_process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.sub_process.pid, signal.SIGTERM)
