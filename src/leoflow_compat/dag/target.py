"""The environment that `install` changes."""

import json
import os
import shutil
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from leoflow_compat.dag.inimage import leftovers
from leoflow_compat.dag.leoflow_yaml import LeoflowYaml
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.lockfile import REAL_AIRFLOW, SHIM, Pins
from leoflow_compat.system.supervisor import Supervisor
from leoflow_compat.system.uv import Uv
from leoflow_compat.text import last_lines

_DESCRIBE = """
import json, platform, sys, sysconfig
sites = [sysconfig.get_path(name) for name in ("purelib", "platlib")]
print(json.dumps([sys.prefix, platform.python_version(), sites]))
"""


@dataclass(frozen=True)
class Target:
    python: Path
    prefix: Path
    version: str
    sites: list[Path]

    @property
    def home(self) -> Path:
        """Where `install` keeps its own files."""
        return self.prefix / "share" / "leoflow"

    @property
    def distributions(self) -> list[metadata.Distribution]:
        found = metadata.distributions(path=list(map(str, self.sites)))
        return [each for each in found if "Name" in each.metadata]

    @property
    def installed(self) -> Pins:
        return {leftovers.name_of(each): each.version for each in self.distributions}

    @property
    def real_airflow(self) -> list[str]:
        return [
            f"{name} {version}"
            for name, version in sorted(self.installed.items())
            if name in REAL_AIRFLOW or (name == SHIM and "+leoflow" not in version)
        ]


def locate(config: LeoflowYaml, named: str | None) -> Path:
    """A venv or an interpreter. Only the default in the project may not exist yet."""
    if named is not None:
        found = named if os.path.exists(named) else shutil.which(named)
        if not found:
            raise CompatError(f"--python {named}: there is no such environment or interpreter.")
        # Following a venv's link to its interpreter would leave the venv.
        return Path(found).absolute()
    active = os.environ.get("VIRTUAL_ENV")
    places = [Path(active)] if active and os.path.isdir(active) else []
    for place in [*places, config.path.parent / ".venv"]:
        if place.resolve() != Path(sys.prefix).resolve():
            return place.absolute()
    raise CompatError(
        f"leoflow-compat itself runs from {sys.prefix}. "
        "Name the environment to install into with --python, even if it is that one."
    )


def create(uv: Uv, place: Path, python: Path) -> None:
    # A relocatable venv still works after its project's folder is renamed.
    options = ("--no-project", "--relocatable", "--python", python)
    uv.run("venv", *options, place, doing=f"create {place}")


def inspect(supervisor: Supervisor, place: Path, limit: int) -> Target:
    python = place / "bin" / "python" if place.is_dir() else place
    if not os.access(python, os.X_OK):
        raise CompatError(f"{place} is not a Python environment or interpreter.")
    finished = supervisor.run([python, "-I", "-B", "-c", _DESCRIBE], limit=limit)
    try:
        prefix, version, sites = json.loads(finished.output.strip().rpartition("\n")[2])
    except (ValueError, TypeError):
        said = last_lines(finished.output, 1)
        raise CompatError(f"{python} is not a working Python 3.10 or later. {said}") from None
    return Target(python, Path(prefix), version, list(map(Path, dict.fromkeys(sites))))
