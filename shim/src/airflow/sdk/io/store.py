import functools
from typing import Any

from airflow.sdk.io.fs import get_fs


class ObjectStore:
    """A scheme with a connection. Its file system is made when it is first needed."""

    def __init__(
        self,
        protocol: str,
        conn_id: str | None,
        fs: Any = None,
        storage_options: dict[str, Any] | None = None,
    ) -> None:
        self.protocol, self.conn_id, self.storage_options = protocol, conn_id, storage_options
        if fs is not None:
            self.fs = fs

    def __str__(self) -> str:
        return f"{self.protocol}-{self.conn_id}" if self.conn_id else self.protocol

    @functools.cached_property
    def fs(self) -> Any:
        return get_fs(self.protocol, self.conn_id, self.storage_options)


_STORE_CACHE: dict[str, ObjectStore] = {}


def attach(
    protocol: str | None = None,
    conn_id: str | None = None,
    alias: str | None = None,
    encryption_type: str | None = "",
    fs: Any = None,
    **kwargs: Any,
) -> ObjectStore:
    """Return the store of that name. The first call for a name makes it."""
    if alias in _STORE_CACHE:
        return _STORE_CACHE[alias]
    if not protocol:
        raise ValueError(f"No store is attached as {alias!r}, and no protocol was given")
    store = ObjectStore(protocol, conn_id, fs, **kwargs)
    return _STORE_CACHE.setdefault(alias or str(store), store)
