"""The shim's tests and the core cell's, each in a venv whose copy of the shim can be changed."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from uv import find_uv_bin

from leoflow_compat.run.environment import IN_CELL

Outcome = Literal["caught", "survived", "timed out"]
_KILOBYTES = 4 * 2**20
_WAITED = re.compile(r"Timeout \(>|TimeoutExpired|TimeoutError")


@dataclass(frozen=True)
class Suite:
    root: Path
    folder: str
    venv: Path

    @cached_property
    def site(self) -> Path:
        return next(self.venv.glob("lib/python*/site-packages"))

    def install(self, wheel: Path, requirements: Path) -> None:
        uv = (find_uv_bin(), "--quiet")
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, self.venv], check=True)
        install = [*uv, "pip", "install", "--python", str(self.venv)]
        subprocess.run([*install, wheel, "-r", requirements], check=True)

    @property
    def files(self) -> list[Path]:
        return sorted((self.root / self.folder).glob("test_*.py"))

    def hold(self, sources: Mapping[str, str]) -> None:
        """An installed file is linked to uv's cache, so it is replaced and never written to."""
        for file, source in sources.items():
            path = self.site / file
            if path.read_text("utf-8") != source:
                for old in (path, *path.parent.glob(f"__pycache__/{path.stem}.*.pyc")):
                    old.unlink()
                path.write_text(source, "utf-8")

    def passing(self, file: Path) -> dict[str, float]:
        """Run a file's tests, and return the seconds of each one that passes."""
        _, output = self._pytest([str(file), "-rp", "--durations=0", "-vv", "--tb=line"], 3600, 600)
        passed = set(re.findall(r"^PASSED (.+)$", output, re.M))
        timed = re.findall(r"^([\d.]+)s call +(.+)$", output, re.M)
        return {test: float(seconds) for seconds, test in timed if test in passed}

    def judge(self, tests: Sequence[str], seconds: float) -> Outcome:
        """Waiting too long is never a catch, as the machine may be busy. Endless work is one."""
        status, output = self._pytest([*tests, "-x", "--tb=line"], int(10 + 3 * seconds), 30)
        if status is None or _WAITED.search(output):
            return "timed out"
        return "caught" if status else "survived"

    def _pytest(self, arguments: Sequence[str], cpu: int, wait: int) -> tuple[int | None, str]:
        (home := self.venv / "home").mkdir(exist_ok=True)
        env = {
            "HOME": str(home),
            "PATH": f"{self.venv / 'bin'}{os.pathsep}{os.defpath}",
            "PYTHONPATH": os.pathsep.join([str(self.root / "src"), str(IN_CELL)]),
            "LEOFLOW_ADDRESSES": "[]",
            "LANG": "C.UTF-8",
        }
        options = ["-c", os.devnull, "--rootdir", str(self.root), "-p", "no:cacheprovider"]
        options += ["--disable-plugin-autoload", "-p", "pytest_timeout", f"--timeout={wait}"]
        limits = ["sh", "-c", f'ulimit -t {cpu}; ulimit -d {_KILOBYTES}; exec "$@"', "sh"]
        command = [
            *limits,
            str(self.venv / "bin" / "pytest"),
            *options,
            "-p",
            "no:unraisableexception",
        ]
        with (home / "output").open("w+", errors="replace") as output:
            process = subprocess.Popen(
                [*command, *arguments],
                cwd=self.root,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                status = process.wait(cpu + 4 * wait)
            except subprocess.TimeoutExpired:
                status = None
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            output.seek(0)
            return status, output.read()
