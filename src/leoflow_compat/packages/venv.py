"""A cell's venv: reused while it holds exactly what is asked for, and synced when it does not."""

import contextlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path

from leoflow_compat.config import placeholders
from leoflow_compat.config.grid import minor_of
from leoflow_compat.config.matrix import Build
from leoflow_compat.errors import InfrastructureError, UninstallableError
from leoflow_compat.packages import bytecode, distributions
from leoflow_compat.packages.conda import Conda
from leoflow_compat.packages.lockfile import REAL_AIRFLOW, SHIM, Lockfile, from_file, pinned
from leoflow_compat.system import truncated_bytecode
from leoflow_compat.system.cache import Cache
from leoflow_compat.system.storage import digest, write_atomically
from leoflow_compat.system.uv import Uv

_OWN_FILES = ("bin/python", "pyvenv.cfg")


@dataclass(frozen=True)
class Venv:
    path: Path
    site: Path
    bytecode: Path
    has_real_airflow: bool
    test_only: dict[str, list[str]]
    """The modules of each distribution that a user would not have."""
    repair: Callable[[float], bool]
    """Mends damaged files, and says if a process that started at that time may have met one."""

    @property
    def python(self) -> Path:
        return self.path / "bin" / "python"

    @cached_property
    def distributions(self) -> dict[str, distributions.Distribution]:
        return distributions.installed(self.site)


@dataclass(frozen=True)
class _Stamp:
    wanted: str
    state: str
    test_only: dict[str, list[str]]
    from_files: list[str]


class Venvs:
    def __init__(self, uv: Uv, conda: Conda, cache: Cache, builds: Mapping[str, Build]) -> None:
        self._uv = uv
        self._conda = conda
        self._cache = cache
        self._builds = builds
        self._temporary = cache.root / "sweep"

    def cached(self, name: str, lock: Lockfile, shim: Path | None) -> AbstractContextManager[Venv]:
        """The venv `name`, holding the lock and the shim's wheel, and closed to other runs."""
        return self._open(self._cache.root, name, lock, shim, {})

    @contextlib.contextmanager
    def temporary(self, name: str, lock: Lockfile, shim: Path | None) -> Iterator[Venv]:
        """A venv that is removed after use. Call it inside `bounded_downloads`."""
        home = self._temporary
        try:
            with self._open(home, name, lock, shim, {"UV_CACHE_DIR": str(home / "uv")}) as venv:
                yield venv
        finally:
            shutil.rmtree(home / "venvs" / name, ignore_errors=True)
            bytecode.forget(home, home / "venvs" / name)

    @contextlib.contextmanager
    def bounded_downloads(self, megabytes: int) -> Iterator[None]:
        """Afterwards, drop what temporary venvs have downloaded if it has outgrown the limit."""
        with self._cache.file_lock(self._temporary):
            yield
            env = {"UV_CACHE_DIR": str(self._temporary / "uv")}
            size = self._uv.run("cache", "size", doing="measure the cache", env=env)
            if int(size.split()[-1]) > megabytes * 10**6:
                shutil.rmtree(self._temporary)

    def build_settings(self, lock: Lockfile) -> tuple[dict[str, str], list[str]]:
        """uv's environment and flags for the packages that it must compile."""
        env: dict[str, str] = {}
        flags = []
        for package, build in self._builds.items():
            if package in lock.pins:
                prefix = self._conda.prefix(build.conda)
                env |= placeholders.fill(build.env, {"prefix": str(prefix)})
                # The wheel links to the prefix. uv caches built wheels by their settings, so this
                # keeps it from any install that has another prefix or environment.
                flags += [
                    "--config-settings-package",
                    f"{package}:prefix={digest(prefix, build.env)}",
                ]
        return env, flags

    @contextlib.contextmanager
    def _open(
        self, home: Path, name: str, lock: Lockfile, shim: Path | None, env: dict[str, str]
    ) -> Iterator[Venv]:
        if shim and (real := [each for each in (SHIM, *REAL_AIRFLOW) if each in lock.pins]):
            raise UninstallableError(f"The pins of {name} bring real Airflow: {', '.join(real)}.")
        path = home / "venvs" / name
        site = path / "lib" / f"python{minor_of(self._uv.python.version)}" / "site-packages"
        stamp_file = path / "leoflow-stamp.json"
        with self._cache.file_lock(path):
            build_env, flags = self.build_settings(lock)
            wanted = digest(lock.digest, shim, flags)
            sync = partial(self._sync, path, lock, shim, build_env | env, flags)

            def write_stamp() -> _Stamp:
                test_only, from_files = _index(home, site, lock), _from_files(site, lock)
                stamp = _Stamp(wanted, self._state(path, site), test_only, from_files)
                write_atomically(stamp_file, json.dumps(asdict(stamp)))
                return stamp

            def repair(since: float) -> bool:
                if before := distributions.damaged(site):
                    stamp_file.unlink(missing_ok=True)
                    # Installed files are links into uv's cache, which thus shares their damage.
                    self._uv.run("cache", "clean", *before, doing="clean uv's cache", env=env)
                    sync(before)
                    write_stamp()
                python = path / "bin" / "python"
                recompiles = truncated_bytecode.remove(python, home / "bytecode", since=since)
                return recompiles or bool(before and before - distributions.damaged(site))

            stamp = _read_stamp(stamp_file)
            if stamp and stamp.state != self._state(path, site):
                stamp = None
            if not stamp or stamp.wanted != wanted or stamp.from_files:
                # The stamp is absent while a venv is being changed, so a half-written one has none.
                stamp_file.unlink(missing_ok=True)
                if not stamp:
                    self._uv.create_venv(path)
                if not stamp or stamp.wanted != wanted:
                    sync(())
                # uv takes a name and a version for a release, but a file can be built again.
                if from_files := _from_files(site, lock):
                    sync(from_files)
                stamp = write_stamp()
            yield Venv(path, site, bytecode.prefix(home), shim is None, stamp.test_only, repair)

    def _state(self, path: Path, site: Path) -> str:
        """Changes when anything is installed or removed behind the harness's back."""
        folders = [folder for folder in (site, site / "airflow") if folder.is_dir()]
        names = [sorted(set(os.listdir(folder)) - {"__pycache__"}) for folder in folders]
        records = [record.stat().st_mtime_ns for record in sorted(site.glob("*.dist-info/RECORD"))]
        own = [each.exists() and each.stat().st_size for each in map(path.joinpath, _OWN_FILES)]
        return digest(self._uv.python, names, records, own)

    def _sync(
        self,
        path: Path,
        lock: Lockfile,
        shim: Path | None,
        env: dict[str, str],
        flags: list[str],
        reinstall: Iterable[str],
    ) -> None:
        requirements = [*pinned(lock.pins), *([from_file(SHIM, shim)] if shim else [])]
        (path / "requirements.txt").write_text("\n".join(requirements), encoding="utf-8")
        sync = ["pip", "sync", "--python", str(path), "--directory", str(path), "requirements.txt"]
        sync += [*flags, *(f"--reinstall-package={name}" for name in reinstall)]
        doing = f"install the packages of {path.name}"
        if all(pin[0] != "@" or pin.startswith("@ file:") for pin in lock.pins.values()):
            # Exact pins need no fresh index, and asking it would make a warm run need the network.
            with contextlib.suppress(InfrastructureError):
                self._uv.run(*sync, "--offline", doing=doing, env=env)
                return
        self._uv.run(*sync, doing=doing, env=env)


def _read_stamp(path: Path) -> _Stamp | None:
    try:
        return _Stamp(**json.loads(path.read_text(encoding="utf-8")))
    except (OSError, TypeError, ValueError):
        return None


def _from_files(site: Path, lock: Lockfile) -> list[str]:
    installed = distributions.installed(site)
    return [name for name in lock.pins if name in installed and installed[name].is_from_file]


def _index(home: Path, site: Path, lock: Lockfile) -> dict[str, list[str]]:
    installed = distributions.installed(site)
    roots = distributions.roots(installed)
    bytecode.share(home, site, installed, roots)
    return {
        name: sorted(root.partition(".")[0].replace("/", ".") for root in roots[name])
        for name in lock.tests
    }
