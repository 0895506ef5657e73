"""Installs programs from conda-forge with py-rattler, so that users need no conda."""

import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from leoflow_compat.system.cache import Cache
from leoflow_compat.system.storage import digest
from leoflow_compat.system.supervisor import Supervisor

# Its arguments are a file for the environment, and the scripts. As in conda, one may fail.
_ACTIVATE = 'for script in "${@:2}"; do . "$script"; done; /usr/bin/env -0 > "$1"'


class Conda:
    def __init__(self, supervisor: Supervisor, cache: Cache, limit: int) -> None:
        self._supervisor = supervisor
        self._cache = cache
        self._limit = limit

    def prefix(self, specs: Sequence[str]) -> Path:
        """A folder that holds these packages, installed on first use."""
        downloads = self._cache.root / "conda" / "downloads"
        is_repair = self._cache.has(_name(specs))

        def install(folder: Path) -> None:
            # Installed files are links to the downloaded ones, which thus share their damage.
            source = self._supervisor.scratch("conda") if is_repair else downloads
            # rattler can crash as the interpreter exits, so it runs in a child that skips that.
            self._supervisor.run_or_raise(
                [sys.executable, "-m", __name__, folder, source, *specs],
                doing=f"install {' '.join(specs)} from conda-forge",
                limit=self._limit,
            )

        return self._cache.folder(_name(specs), install)

    def activated(self, prefix: Path, env: Mapping[str, str]) -> dict[str, str]:
        """`env` with what the packages in `prefix` set on `conda activate`, such as JAVA_HOME."""
        found = {**env, "CONDA_PREFIX": str(prefix)}
        for path in sorted(prefix.glob("etc/conda/env_vars.d/*.json")):
            found |= json.loads(path.read_text(encoding="utf-8"))
        if not (scripts := sorted(prefix.glob("etc/conda/activate.d/*.sh"))):
            return found
        listing = self._supervisor.scratch("activation") / "env"
        self._supervisor.run_or_raise(
            ["bash", "-c", _ACTIVATE, "activate", listing, *scripts],
            doing="activate the packages from conda-forge",
            limit=self._limit,
            env=found,
        )
        entries = os.fsdecode(listing.read_bytes()).split("\0")[:-1]
        return {name: value for name, _, value in (each.partition("=") for each in entries)}

    def builds(self, specs: Sequence[str]) -> list[str]:
        """The installed builds of the packages that `specs` name."""
        names = {re.split("[<=>]", spec)[0].strip() for spec in specs}
        # A run that starts no server need not check each of its thousands of files.
        name = _name(specs)
        folder = self._cache.root / name if self._cache.has(name) else self.prefix(specs)
        builds = sorted(path.stem for path in folder.glob("conda-meta/*.json"))
        return [build for build in builds if build.rsplit("-", 2)[0] in names]


def _name(specs: Sequence[str]) -> str:
    return f"conda/{digest(sorted(specs))}"


async def _install(folder: Path, downloads: Path, specs: Sequence[str]) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, folder, cache_dir=downloads / "packages", show_progress=False)


if __name__ == "__main__":
    import asyncio

    os.umask(0o022)
    sys.tracebacklimit = 0
    asyncio.run(_install(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    os._exit(0)
