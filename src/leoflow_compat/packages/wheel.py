"""Builds the shim's wheel for an Airflow minor."""

import shutil
from pathlib import Path

from leoflow_compat.config.document import read_text, read_toml
from leoflow_compat.config.matrix import Airflow
from leoflow_compat.errors import InfrastructureError
from leoflow_compat.packages.shim_release import ShimRelease
from leoflow_compat.packages.shim_source import ShimSource
from leoflow_compat.system.cache import Cache
from leoflow_compat.system.storage import digest, remove
from leoflow_compat.system.uv import Uv


class Wheels:
    """One wheel a minor, built once for each change to the shim."""

    def __init__(self, uv: Uv, cache: Cache, shim: Path, extras: dict[str, list[str]]) -> None:
        self._uv = uv
        self._cache = cache
        self._shim = shim
        self._extras = extras
        self.source = ShimSource(shim)
        self.release = ShimRelease(self.source, extras)
        metadata = read_toml(shim / "pyproject.toml").get("project", {})
        self.dependencies: list[str] = metadata.get("dependencies", [])

    def version(self, airflow: Airflow) -> str:
        return f"{airflow.version}+{self.release.name}"

    def get(self, airflow: Airflow) -> Path:
        key = digest(self.release.digest, self.version(airflow))
        folder = self._cache.folder(f"wheels/{key}", lambda out: self._build(airflow, out))
        return next(folder.glob("*.whl"))

    def export(self, airflow: Airflow, dist: Path) -> Path:
        """Copy the minor's wheel into `dist`, in place of any earlier one."""
        wheel = self.get(airflow)
        dist.mkdir(exist_ok=True)
        remove(*dist.glob(f"apache_airflow-{airflow.minor}.*+leoflow*.whl"))
        return Path(shutil.copy(wheel, dist))

    def _build(self, airflow: Airflow, out: Path) -> None:
        import tomlkit

        source = self._uv.scratch("shim") / "source"
        shutil.copytree(self._shim, source, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        # The wheel is cached under the digest, and so must hold exactly what was digested.
        if ShimRelease(ShimSource(source), self._extras).digest != self.release.digest:
            raise InfrastructureError("The shim changed during the run. Run it again.")
        pyproject = tomlkit.parse(read_text(source / "pyproject.toml"))
        metadata = pyproject.setdefault("project", {})
        metadata["version"] = self.version(airflow)
        metadata["optional-dependencies"] = {
            **metadata.get("optional-dependencies", {}),
            **self._extras,
        }
        (source / "pyproject.toml").write_text(tomlkit.dumps(pyproject), encoding="utf-8")
        (source / "src/airflow/_version.py").write_text(f'version = "{airflow.version}"\n')
        self._uv.run(
            *("build", "--wheel", "--python", self._uv.python.path),
            *("--out-dir", out, source),
            doing=f"build the shim for Airflow {airflow.minor}",
        )
