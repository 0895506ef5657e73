"""Which releases the index offers. uv offers no yanked one, and pre-releases are left out."""

from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from typing import Any

from packaging.version import Version

from leoflow_compat.config.document import read_toml
from leoflow_compat.config.grid import minor_of
from leoflow_compat.config.matrix import Airflow
from leoflow_compat.errors import InfrastructureError, UninstallableError
from leoflow_compat.packages import index
from leoflow_compat.packages.lockfile import REAL_AIRFLOW, SHIM
from leoflow_compat.system.uv import Uv

# An Airflow that has outgrown the matrix's Python is news too, and uv would pass over it.
_ANY_PYTHON = ("--python-version", "3.99")


def newest(uv: Uv, name: str, specifier: str = "") -> str | None:
    doing = f"list the releases of {name}"
    try:
        found = index.resolve(uv, [name + specifier], doing=doing, dependencies=False)[name]
    except UninstallableError:
        return None
    return None if Version(found).is_prerelease else found


def between(uv: Uv, name: str, start: str, end: str) -> list[str]:
    """The releases that lie strictly between two, in order from `start`."""
    low, high = sorted([start, end], key=Version)
    found: list[str] = []
    while below := newest(uv, name, f"<{Version(high).public}"):
        if Version(below) <= Version(low):
            break
        found.append(high := below)
    return found[::-1] if low == start else found


def newest_patches(uv: Uv, oldest: str) -> Iterator[str]:
    """The newest patch of each Airflow minor, from the newest minor down to `oldest`."""
    version = _airflow(uv, "")
    while Version(version) >= Version(oldest):
        yield version
        if minor_of(version) == oldest:
            return
        try:
            version = _airflow(uv, f"<{minor_of(version)}")
        except UninstallableError:
            return


def newest_patch(uv: Uv, minor: str) -> Airflow:
    """The minor's newest patch, dated so that a reference run can install it."""
    version = _airflow(uv, f"=={minor}.*")
    if Version(version).is_prerelease:
        raise UninstallableError(f"Airflow {minor} has only a pre-release so far: {version}.")
    wanted, doing = f"{SHIM}=={version}", f"resolve Airflow {version}"
    packages = _pylock(uv, wanted, doing)
    own = [packages[name] for name in (SHIM, *REAL_AIRFLOW) if name in packages]
    files = [file for each in own for file in (each.get("sdist", {}), *each.get("wheels", []))]
    times: list[datetime] = [file["upload-time"] for file in files if "upload-time" in file]
    if not times:
        raise InfrastructureError(f"The index does not say when Airflow {version} was uploaded.")
    # uv takes only files from before a time, so this is the first whole minute after them all.
    released = max(times).replace(second=0, microsecond=0) + timedelta(minutes=1)
    index.resolve(uv, [wanted], doing=f"{doing} as of {released}", until=released)
    return Airflow(version=version, released=released.astimezone(timezone.utc))


def _airflow(uv: Uv, specifier: str) -> str:
    doing = f"find a release of {SHIM}{specifier}"
    packages = _pylock(uv, SHIM + specifier, doing, "--no-deps", *_ANY_PYTHON)
    return Version(packages[SHIM]["version"]).public


def _pylock(uv: Uv, wanted: str, doing: str, *options: str) -> dict[str, Any]:
    folder = uv.scratch("release")
    (folder / "in.txt").write_text(wanted, encoding="utf-8")
    uv.run(
        *("pip", "compile", "in.txt", "--output-file", "pylock.toml", "--directory", folder),
        *("--quiet", "--python", uv.python.path, *options),
        doing=doing,
    )
    return {each["name"]: each for each in read_toml(folder / "pylock.toml")["packages"]}
