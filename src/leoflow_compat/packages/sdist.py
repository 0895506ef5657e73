"""Fetches a provider's own unit tests, which only its sdist holds."""

import shutil
from pathlib import Path

from leoflow_compat.errors import InfrastructureError
from leoflow_compat.system.cache import Cache
from leoflow_compat.system.uv import Uv


def unit_tests(uv: Uv, cache: Cache, name: str, version: str) -> Path:
    def fetch(folder: Path) -> None:
        # uv has no download command, but it unpacks an sdist in its cache in order to build it.
        downloads = uv.scratch("sdist")
        env = {"UV_CACHE_DIR": str(downloads), "UV_NO_CACHE": "false"}
        uv.unpack(name, version, "--no-binary", name, env=env)
        unpacked = next(downloads.glob("sdists-*/**/src/tests/unit"), None)
        if unpacked is None:
            raise InfrastructureError(f"The sdist of {name} {version} has no tests/unit folder.")
        shutil.copytree(unpacked.parent, folder / "tests")

    return cache.folder(f"sdists/{name}-{version}", fetch) / "tests"
