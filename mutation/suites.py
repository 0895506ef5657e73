"""The shim's tests and the core cell's, each in a venv whose copy of the shim can be changed."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from uv import find_uv_bin

from leoflow_compat.run.environment import IN_CELL

Outcome = Literal["caught", "survived", "undecided"]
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
        create = [*uv, "venv", "--allow-existing", "--python", sys.executable, str(self.venv)]
        subprocess.run(create, check=True)
        install = [*uv, "pip", "install", "--exact", "--reinstall-package", "apache-airflow"]
        install += ["--python", str(self.venv)]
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
        _, reports = self._pytest([str(file)], [], cpu=600, wait=300)
        spoiled = {test for test, outcome, *_ in reports if outcome != "passed"}
        if spoiled:
            print(f"{len(spoiled)} tests of {file.name} do not pass here, and are left out.")
        seconds: dict[str, float] = defaultdict(float)
        for test, _, duration, _ in reports:
            seconds[test] += duration
        return {test: seconds[test] for test in seconds if test not in spoiled}

    def run(self, tests: Sequence[str], seconds: float) -> tuple[Outcome, int]:
        """The outcome, and how many tests it took.

        Waiting too long is never a catch, as the machine may be busy. Endless work is one.
        """
        files = list(dict.fromkeys(test.partition("::")[0] for test in tests))
        status, reports = self._pytest([*files, "-x"], tests, cpu=int(6 + seconds), wait=30)
        count = max(len({test for test, *_ in reports}), 1)
        if status is None or any(_WAITED.search(text) for *_, text in reports):
            return "undecided", count
        return "caught" if status else "survived", count

    def _pytest(
        self, arguments: Sequence[str], chosen: Sequence[str], cpu: int, wait: int
    ) -> tuple[int | None, Any]:
        options = ["-c", os.devnull, "--rootdir", str(self.root), "--confcutdir", str(self.root)]
        options += ["--tb=line", "-p", "no:cacheprovider", "-p", "no:unraisableexception"]
        options += ["--disable-plugin-autoload", "-p", "pytest_timeout", f"--timeout={wait}"]
        request = json.dumps([[*options, *arguments], chosen, cpu, cpu + 4 * wait])
        assert self._server.stdin
        assert self._server.stdout
        print(request, file=self._server.stdin, flush=True)
        status, reports = json.loads(self._server.stdout.readline())
        return status, reports

    @cached_property
    def _server(self) -> "subprocess.Popen[str]":
        """It ends when its input does, with this process. Like a cell, it can reach no host."""
        env = {
            "HOME": str(self.venv),
            "PATH": f"{self.venv / 'bin'}{os.pathsep}{os.defpath}",
            "PYTHONPATH": os.pathsep.join([str(self.root / "src"), str(IN_CELL)]),
            "LEOFLOW_ADDRESSES": "[]",
            "LANG": "C.UTF-8",
        }
        return subprocess.Popen(
            [self.venv / "bin" / "python", Path(__file__).with_name("server.py")],
            cwd=self.root,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
