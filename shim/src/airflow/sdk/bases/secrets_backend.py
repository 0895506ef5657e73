import functools
from collections.abc import Callable
from typing import Any

from airflow._leoflow import masking
from airflow.sdk.definitions.connection import Connection


class BaseSecretsBackend:
    """A store of connections and variables. Whatever a subclass returns is masked."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for name in vars(cls).keys() & _MASKERS:
            setattr(cls, name, _masked(getattr(cls, name), vars(cls)[name], _MASKERS[name]))

    @staticmethod
    def build_path(path_prefix: str, secret_id: str, sep: str = "/") -> str:
        return sep.join((str(path_prefix), str(secret_id)))

    def get_conn_value(self, conn_id: str, team_name: str | None = None) -> str | None:
        raise NotImplementedError

    def get_variable(self, key: str, team_name: str | None = None) -> str | None:
        raise NotImplementedError

    def get_config(self, key: str) -> str | None:
        return None

    def get_connection(self, conn_id: str, team_name: str | None = None) -> Any:
        """A backend from before Airflow had teams does not take `team_name`."""
        from airflow._leoflow.signatures import determine_kwargs

        team = determine_kwargs(self.get_conn_value, (), {"team_name": team_name})
        value = self.get_conn_value(conn_id=conn_id, **team)
        return self.deserialize_connection(conn_id=conn_id, value=value) if value else None

    def deserialize_connection(self, conn_id: str, value: str) -> Any:
        from airflow._leoflow.environment import read_connection

        origin = f"The connection {conn_id!r} from {type(self).__name__}"
        return read_connection(value, conn_id, origin, self._get_connection_class())

    def _get_connection_class(self) -> type[Connection]:
        return getattr(self, "_connection_class", None) or Connection

    def _set_connection_class(self, conn_class: type[Connection]) -> None:
        self._connection_class = conn_class


def _mask_connection(conn_id: str, connection: Any) -> None:
    if isinstance(connection, Connection):
        masking.add_connection(connection)


def _mask_variable(key: str, value: Any) -> None:
    if isinstance(value, str):
        masking.add_variable(key, value)


_MASKERS: dict[str, Callable[[str, Any], None]] = {
    "get_connection": _mask_connection,
    "get_conn_value": lambda conn_id, text: masking.add_fields(text),
    "get_variable": _mask_variable,
}


def _masked(function: Any, method: Any, mask: Callable[[str, Any], None]) -> Any:
    if function is not method:
        return method  # A static or class method, whose first argument is not the backend.

    @functools.wraps(method)
    def wrapper(self: Any, *args: Any, **kwargs: Any) -> Any:
        found = method(self, *args, **kwargs)
        mask(args[0] if args else kwargs.get("key", ""), found)
        return found

    return wrapper
