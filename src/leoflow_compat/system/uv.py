"""Runs uv, words its failures, and finds the Python that cells use."""

import os
import platform
import re
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from uv import find_uv_bin

from leoflow_compat.errors import InfrastructureError, UninstallableError
from leoflow_compat.system.once import Once
from leoflow_compat.system.supervisor import Supervisor
from leoflow_compat.text import last_lines

# uv's settings that would change what is installed, or where. Those for indexes are kept.
_OVERRIDDEN = (
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "UV_PYTHON", "UV_SYSTEM_PYTHON"),
    *("UV_CONSTRAINT", "UV_OVERRIDE", "UV_EXCLUDE", "UV_EXCLUDE_NEWER", "UV_RESOLUTION"),
    *("UV_PRERELEASE", "UV_VENV_SEED", "UV_COMPILE_BYTECODE", "FORCE_COLOR"),
)
_REFUSED = re.compile("No solution found|doesn't have a source distribution")
# Offline, uv also finds "no solution" for whatever is merely not in its cache.
_PASSING = re.compile("network was disabled|Failed to fetch|Failed to download `|No space left")


@dataclass(frozen=True)
class Python:
    path: str
    version: str


def own_python(wanted: str) -> Python | None:
    """The harness's interpreter, if it is that version. uv finds it only if it is on PATH."""
    version = platform.python_version()
    is_wanted = f"{version}.".startswith(f"{wanted}.")
    return Python(os.path.realpath(sys.executable), version) if is_wanted else None


class Uv:
    def __init__(self, supervisor: Supervisor, cache: Path, python: str, limit: int) -> None:
        self.wanted_python = python
        self.scratch = supervisor.scratch
        self._supervisor = supervisor
        self._cache = cache
        self._limit = limit
        self._downloads = Path(os.environ.get("UV_CACHE_DIR") or cache / "uv").resolve()
        self._python: Once[Python] = Once()

    def run(self, *arguments: str | Path, doing: str, env: Mapping[str, str] | None = None) -> str:
        """uv's output. `doing` finishes the sentence "Could not ..." of an error."""
        finished = self._supervisor.run(
            [find_uv_bin(), "--color=never", "--no-progress", *arguments],
            limit=self._limit,
            env={
                **{name: value for name, value in os.environ.items() if name not in _OVERRIDDEN},
                "UV_CACHE_DIR": str(self._downloads),
                **(env or {}),
            },
        )
        if finished.status is None:
            raise InfrastructureError(f"Could not {doing} within {self._limit} s (limits.install).")
        if finished.status != 0:
            raise _failure(doing, finished.output)
        return finished.output

    @property
    def python(self) -> Python:
        """The interpreter that matrix.toml asks for."""
        return self._python.get(None, self._find_python)

    def create_venv(self, path: Path) -> None:
        shutil.rmtree(path, ignore_errors=True)
        self.run("venv", "--no-project", "--python", self.python.path, path, doing="create a venv")

    def unpack(
        self, name: str, version: str, *options: str, env: Mapping[str, str] | None = None
    ) -> Path:
        """A scratch folder that holds this release, without its dependencies."""
        site = self.scratch("release")
        self.run(
            *("pip", "install", "--python", self.python.path, "--target", site, "--no-deps"),
            *(*options, f"{name}=={version}"),
            doing=f"fetch {name} {version}",
            env=env,
        )
        return site

    def _find_python(self) -> Python:
        wanted = self.wanted_python
        if own := own_python(wanted):
            return own
        doing = f"find or download Python {wanted}; install it, or change `python` in matrix.toml"
        find = ("python", "find", "--system", "--no-project", wanted)
        env = {}
        try:
            path = self.run(*find, doing=doing)
        except InfrastructureError:
            env = {"UV_PYTHON_INSTALL_DIR": str(self._cache / "pythons")}
            self.run("python", "install", "--no-bin", wanted, doing=doing, env=env)
            path = self.run(*find, doing=doing, env=env)
        version = self.run(*find, "--show-version", doing=doing, env=env)
        return Python(last_lines(path, 1), last_lines(version, 1))


def _failure(doing: str, output: str) -> InfrastructureError:
    """The first line of the message stands alone; uv's own words follow it."""
    said = " ".join(output.split())
    lines = output.strip().splitlines()
    shown = "\n".join(lines if len(lines) < 16 else [*lines[:3], "...", *lines[-12:]])
    unbuilt = re.search(r"Failed to (?:download and )?build `([^`= ]+)", said)
    if _PASSING.search(said) or not (unbuilt or _REFUSED.search(said)):
        return InfrastructureError(f"Could not {doing}.\n{shown}")
    if not unbuilt:
        why = "no set of releases meets the requirements."
    elif shutil.which([*os.environ.get("CC", "").split(), "cc"][0]):
        # This line is committed, and which of several builds fails first is a matter of chance.
        why = f"a package has no wheel and did not build.\nThe first to fail was {unbuilt[1]}."
    else:
        why = (
            f"{unbuilt[1]} has no wheel, and there is no C compiler to build it. "
            "Install one and Python's headers (Debian: gcc and python3-dev)."
        )
    return UninstallableError(f"Could not {doing}: {why}\n{shown}")
