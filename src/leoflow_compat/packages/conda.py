"""Installs programs from conda-forge with py-rattler, so that users need no conda."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from leoflow_compat.system.cache import Cache
from leoflow_compat.system.storage import digest
from leoflow_compat.system.supervisor import Supervisor


class Conda:
    def __init__(self, supervisor: Supervisor, cache: Cache, limit: int) -> None:
        self._supervisor = supervisor
        self._cache = cache
        self._limit = limit

    def prefix(self, specs: Sequence[str]) -> Path:
        """A folder that holds these packages, installed on first use."""
        downloads = self._cache.root / "conda" / "downloads"

        def install(folder: Path) -> None:
            # rattler can crash as the interpreter exits, so it runs in a child that skips that.
            self._supervisor.run_or_raise(
                [sys.executable, "-m", __name__, folder, downloads, *specs],
                doing=f"install {' '.join(specs)} from conda-forge",
                limit=self._limit,
            )

        return self._cache.folder(f"conda/{digest(sorted(specs))}", install)

    def builds(self, specs: Sequence[str]) -> list[str]:
        """The installed builds of the packages that `specs` name."""
        names = {re.split("[<=>]", spec)[0].strip() for spec in specs}
        builds = sorted(path.stem for path in self.prefix(specs).glob("conda-meta/*.json"))
        return [build for build in builds if build.rsplit("-", 2)[0] in names]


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
