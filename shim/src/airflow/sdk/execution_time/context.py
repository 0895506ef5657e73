"""What a running task sees: `var`, `conn`, and the current context."""

import contextlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from airflow._leoflow.refusal import NO_DATABASE, DatabaseModel, refused_function
from airflow.sdk.definitions._internal.types import NOTSET
from airflow.sdk.exceptions import AirflowNotFoundException, AirflowRuntimeError

NEVER_EXPIRE = timedelta.max
DEFAULT_FORMAT_PREFIX = "airflow.ctx."
ENV_VAR_FORMAT_PREFIX = "AIRFLOW_CTX_"
# Each variable, with the context's key and the attribute that it is taken from.
_CONTEXT_VARIABLES = {
    "dag_email": ("task", "email"),
    "dag_owner": ("task", "owner"),
    "dag_id": ("task_instance", "dag_id"),
    "task_id": ("task_instance", "task_id"),
    "logical_date": ("dag_run", "logical_date"),
    "try_number": ("task_instance", "try_number"),
    "dag_run_id": ("dag_run", "run_id"),
    "team_name": ("dag_run", "team_name"),
}
AIRFLOW_VAR_NAME_FORMAT_MAPPING = {
    f"AIRFLOW_CONTEXT_{name.upper()}": {
        "default": DEFAULT_FORMAT_PREFIX + name,
        "env_var_format": ENV_VAR_FORMAT_PREFIX + name.upper(),
    }
    for name in _CONTEXT_VARIABLES
}

# As on Airflow this is shared by all threads, so that a task's own threads see its context.
_CURRENT_CONTEXT: list[Any] = []


class AssetStateStoreAccessors(DatabaseModel): ...


class InletEventsAccessors(DatabaseModel): ...


class OutletEventAccessors(DatabaseModel): ...


class TaskStateStoreAccessor(DatabaseModel):
    get = set = delete = refused_function("A task's state store", NO_DATABASE)


class TriggeringAssetEventsAccessor(DatabaseModel): ...


class _Accessor:
    def __getattr__(self, key: str) -> Any:
        if key.startswith("__"):
            raise AttributeError(key)
        return self._read(key)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __hash__(self) -> int:
        return hash(type(self))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} (dynamic access)>"

    def _read(self, key: str) -> Any:
        raise NotImplementedError


class ConnectionAccessor(_Accessor):
    def get(self, conn_id: str, default_conn: Any = None) -> Any:
        try:
            return self._read(conn_id)
        except AirflowNotFoundException:
            return default_conn

    def _read(self, key: str) -> Any:
        from airflow.sdk.definitions.connection import Connection

        return Connection.get(key)


class VariableAccessor(_Accessor):
    def __init__(self, deserialize_json: bool) -> None:
        self._deserialize_json = deserialize_json

    def get(self, key: str, default: Any = NOTSET) -> Any:
        try:
            return self._read(key)
        except AirflowRuntimeError:
            return default

    def _read(self, key: str) -> Any:
        from airflow.sdk.definitions.variable import Variable

        return Variable.get(key, deserialize_json=self._deserialize_json)


@contextlib.contextmanager
def set_current_context(context: Any) -> Iterator[Any]:
    _CURRENT_CONTEXT.append(context)
    try:
        yield context
    finally:
        _CURRENT_CONTEXT.pop()


def context_get_outlet_events(context: Any) -> Any:
    return context.get("outlet_events")


def context_to_airflow_vars(context: Any, in_env_var_format: bool = False) -> dict[str, str]:
    style = "env_var_format" if in_env_var_format else "default"
    variables = {}
    for name, (key, attribute) in _CONTEXT_VARIABLES.items():
        if value := getattr(context.get(key), attribute, None):
            text = value.isoformat() if isinstance(value, datetime) else value
            full_name = AIRFLOW_VAR_NAME_FORMAT_MAPPING[f"AIRFLOW_CONTEXT_{name.upper()}"][style]
            variables[full_name] = ",".join(text) if isinstance(text, list) else str(text)
    return variables
