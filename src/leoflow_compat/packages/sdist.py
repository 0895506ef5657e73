"""A provider's own unit tests, and what they need. Only its sdist holds either."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from leoflow_compat.config.document import read_toml
from leoflow_compat.config.grid import PROVIDER_PREFIX
from leoflow_compat.config.matrix import Matrix
from leoflow_compat.errors import InfrastructureError
from leoflow_compat.packages.lockfile import REAL_AIRFLOW, SHIM
from leoflow_compat.system.cache import Cache
from leoflow_compat.system.uv import Uv


@dataclass(frozen=True)
class Sdist:
    folder: Path

    @property
    def tests(self) -> Path:
        return self.folder / "tests"

    def test_requirements(self, matrix: Matrix) -> list[str]:
        """Those of [upstream], and its `dev` group, where Airflow's repository keeps them."""
        groups = read_toml(self.folder / "pyproject.toml").get("dependency-groups", {})
        left_out = [Requirement(each) for each in (SHIM, *REAL_AIRFLOW, *matrix.upstream.leave_out)]
        wanted = list(matrix.upstream.packages)
        for need in (Requirement(each) for each in groups.get("dev", []) if isinstance(each, str)):
            name = canonicalize_name(need.name)
            same = (each for each in left_out if canonicalize_name(each.name) == name)
            if not any(each.extras <= need.extras for each in same):
                # Another provider comes with what it uses undeclared, as it does for a user.
                wanted += [str(need), *matrix.extra(name.removeprefix(PROVIDER_PREFIX))[1:]]
        return wanted


def fetch(uv: Uv, cache: Cache, name: str, version: str) -> Sdist:
    def copy(folder: Path) -> None:
        # uv has no download command, but it unpacks an sdist in its cache in order to build it.
        downloads = uv.scratch("sdist")
        env = {"UV_CACHE_DIR": str(downloads), "UV_NO_CACHE": "false"}
        built = uv.unpack(name, version, "--no-binary", name, env=env)
        unit = next(downloads.glob("sdists-*/**/src/tests/unit"), None)
        if unit is None:
            raise InfrastructureError(f"The sdist of {name} {version} has no tests/unit folder.")
        shutil.copytree(unit.parent, folder / "tests")
        shutil.copy(unit.parents[1] / "pyproject.toml", folder)
        shutil.rmtree(downloads)
        shutil.rmtree(built)

    return Sdist(cache.folder(f"sdist-tests/{name}-{version}", copy))
