"""The base of providers' DAG bundles, which fetch a folder of files. Leoflow loads none itself."""

import abc
import contextlib
import dataclasses
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from airflow.sdk.configuration import conf


def get_bundle_storage_root_path() -> Path:
    chosen = conf.get("dag_processor", "dag_bundle_storage_path", fallback=None)
    return Path(chosen) if chosen else Path(tempfile.gettempdir(), "airflow", "dag_bundles")


@dataclasses.dataclass(frozen=True)
class BundleVersion:
    version: str
    data: dict[str, Any] | None = None


class BaseDagBundle(abc.ABC):
    supports_versioning = False
    is_initialized = False
    _locked = False

    def __init__(
        self,
        *,
        name: str,
        refresh_interval: int = 300,
        version: str | None = None,
        version_data: dict[str, Any] | None = None,
        view_url_template: str | None = None,
    ) -> None:
        self.name, self.refresh_interval = name, refresh_interval
        self.version, self.version_data = version, version_data
        self.base_dir = get_bundle_storage_root_path() / name
        self.versions_dir = self.base_dir / "versions"
        self._view_url_template = view_url_template

    @property
    @abc.abstractmethod
    def path(self) -> Path: ...

    @abc.abstractmethod
    def get_current_version(self) -> str | BundleVersion | None: ...

    @abc.abstractmethod
    def refresh(self) -> None: ...

    def initialize(self) -> None:
        self.is_initialized = True

    def view_url_template(self) -> str | None:
        return self._view_url_template

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Keep other processes off the bundle's files. A bundle may take it again inside."""
        import fcntl

        if self._locked:
            yield
            return
        path = get_bundle_storage_root_path() / "_locks" / f"{self.name}.lock"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            self._locked = True
            try:
                yield
            finally:
                self._locked = False
