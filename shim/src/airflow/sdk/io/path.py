"""A path in an object store, reached through a connection. universal-pathlib does the rest."""

import shutil
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from airflow._leoflow.requirements import need
from airflow.sdk.io.stat import stat_result
from airflow.sdk.io.store import attach

_upath = need("upath.extensions", "ObjectStoragePath needs", "universal-pathlib>=0.3.8")
_ProxyUPath: Any = _upath.ProxyUPath


class _LazyFileSystem:
    """Reads the connection at the first use, so that a path in a DAG file costs no login."""

    def __init__(self, protocol: str, conn_id: str) -> None:
        self._store = (protocol, conn_id)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(attach(*self._store).fs, name)


class ObjectStoragePath(_ProxyUPath):  # type: ignore[misc]
    """The connection's id is the user in the address, as in `s3://id@bucket/key`, or `conn_id`."""

    __version__ = 1
    sep = "/"

    def __init__(
        self, *args: Any, protocol: str | None = None, conn_id: str | None = None, **options: Any
    ) -> None:
        first, own_id = args[0] if args else "", None
        if isinstance(first, ObjectStoragePath):
            first, own_id = first.__wrapped__, first.conn_id
        elif isinstance(first, str) and "@" in urlsplit(first).netloc:
            own_id = urlsplit(first).netloc.rpartition("@")[0]
            first, conn_id = first.replace(f"//{own_id}@", "//", 1), own_id or conn_id
        super().__init__(*((first, *args[1:]) if args else ()), protocol=protocol, **options)
        self._bind(conn_id or own_id or None)

    @_upath.classmethod_or_method  # type: ignore[untyped-decorator]
    def _from_upath(self, path: Any, /) -> Any:
        """Each path that is derived from another keeps its connection."""
        if isinstance(path, ObjectStoragePath):
            return path
        derived = object.__new__(self if isinstance(self, type) else type(self))
        derived.__wrapped__ = path
        derived._bind(None if isinstance(self, type) else self.conn_id)
        return derived

    def _bind(self, conn_id: str | None) -> None:
        self.conn_id = conn_id
        if conn_id and self.protocol:
            self.__wrapped__._fs_cached = _LazyFileSystem(self.protocol, conn_id)

    def __str__(self) -> str:
        if self.protocol and self.conn_id:
            return f"{self.protocol}://{self.conn_id}@{self.path}"
        return str(self.__wrapped__)

    def __eq__(self, other: object) -> bool:
        return self.samestore(other) and str(other) == str(self)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> Any:
        return self.deserialize, (self.serialize(), self.__version__)

    @property
    def fs(self) -> Any:
        return attach(self.protocol or "file", self.conn_id).fs

    @property
    def bucket(self) -> str:
        return urlsplit(str(self.__wrapped__)).netloc

    container = bucket

    @property
    def key(self) -> str:
        return str(self.path).lstrip("/").removeprefix(self.bucket).lstrip("/")

    @property
    def namespace(self) -> str:
        return f"{self.protocol}://{self.bucket}" if self.bucket else str(self.protocol)

    def samestore(self, other: Any) -> bool:
        mine = (self.protocol, self.conn_id)
        return isinstance(other, ObjectStoragePath) and (other.protocol, other.conn_id) == mine

    def samefile(self, other_path: Any) -> bool:
        return self.samestore(other_path) and self.ukey() == other_path.ukey()

    def open(self, mode: str = "r", buffering: int | None = None, **kwargs: Any) -> Any:
        return self.fs.open(self.path, mode=mode, **{"block_size": buffering, **kwargs})

    def stat(self) -> stat_result:
        return stat_result(self.fs.stat(self.path), protocol=self.protocol, conn_id=self.conn_id)

    def size(self) -> Any:
        return self.fs.size(self.path)

    def ukey(self) -> Any:
        return self.fs.ukey(self.path)

    def checksum(self) -> Any:
        return self.fs.checksum(self.path)

    def read_block(self, offset: int, length: int, delimiter: bytes | None = None) -> Any:
        return self.fs.read_block(self.path, offset, length, delimiter)

    def sign(self, expiration: int = 100, **kwargs: Any) -> Any:
        return self.fs.sign(self.path, expiration=expiration, **kwargs)

    def replace(self, target: Any) -> Any:
        return self.rename(target)

    def copy(self, dst: Any, recursive: bool = False, **kwargs: Any) -> None:
        target = _as_path(dst)
        if self.samestore(target):
            self.fs.copy(self.path, target.path, recursive=recursive, **kwargs)
        elif self.protocol in ("", "file"):
            target.fs.put(self.path, target.path, recursive=recursive, **kwargs)
        elif target.protocol in ("", "file"):
            self.fs.get(self.path, target.path, recursive=recursive, **kwargs)
        else:
            self._stream_to(target)

    def move(self, path: Any, recursive: bool = False, **kwargs: Any) -> None:
        target = _as_path(path)
        if self.samestore(target):
            self.fs.move(self.path, target.path, recursive=recursive, **kwargs)
        else:
            self.copy(target, recursive=recursive, **kwargs)
            self.fs.rm(self.path, recursive=recursive)

    def copy_into(self, target_dir: Any, recursive: bool = False, **kwargs: Any) -> None:
        self.copy(self._inside(target_dir), recursive=recursive, **kwargs)

    def move_into(self, target_dir: Any, recursive: bool = False, **kwargs: Any) -> None:
        self.move(self._inside(target_dir), recursive=recursive, **kwargs)

    def serialize(self) -> dict[str, Any]:
        return {"path": str(self), "conn_id": self.conn_id, "kwargs": dict(self.storage_options)}

    @classmethod
    def deserialize(cls, data: dict[str, Any], version: int) -> "ObjectStoragePath":
        return cls(data["path"], conn_id=data.get("conn_id"), **data["kwargs"])

    def _with_rendered_text(self, render: Callable[[str], str]) -> "ObjectStoragePath":
        return self.deserialize({**self.serialize(), "path": render(str(self))}, self.__version__)

    def _inside(self, folder: Any) -> Any:
        if not _as_path(folder).is_dir():
            raise NotADirectoryError(f"{folder} is not a directory.")
        return _as_path(folder) / self.name

    def _stream_to(self, target: "ObjectStoragePath") -> None:
        """Copy between two stores. As on Airflow, a file keeps its whole key inside a folder."""
        if self.is_dir():
            target.mkdir(parents=True, exist_ok=True)
            for name in self.fs.find(self.path):
                file = ObjectStoragePath(name, protocol=self.protocol, conn_id=self.conn_id)
                file._write_to(target / file.key)
        else:
            is_folder = not target.key or target.key.endswith("/") or target.is_dir()
            self._write_to(target / self.key if is_folder else target)

    def _write_to(self, target: "ObjectStoragePath") -> None:
        with self.open("rb") as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)


def _as_path(path: Any) -> ObjectStoragePath:
    return path if isinstance(path, ObjectStoragePath) else ObjectStoragePath(path)
