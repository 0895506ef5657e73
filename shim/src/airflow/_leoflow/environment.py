"""Connections and variables: from a secrets backend, or as Leoflow's agent delivers them."""

import json
import os
from typing import Any

from airflow._leoflow import connection_policy, masking, secrets, unknown
from airflow.sdk.definitions.connection import Connection
from airflow.sdk.exceptions import AirflowException, AirflowNotFoundException

CONN_ENV_PREFIX = "AIRFLOW_CONN_"
VAR_ENV_PREFIX = "AIRFLOW_VAR_"


def get_connection(conn_id: str) -> Connection:
    name = f"{CONN_ENV_PREFIX}{conn_id}".upper()
    connection: Connection | None = None
    if isinstance(conn_id, str):
        connection = secrets.ask("get_connection", conn_id=conn_id)
        if not connection and (text := _trimmed(os.environ.get(name, ""))):
            connection = read_connection(text, conn_id, name)
    if connection:
        masking.add_connection(connection)
        connection_policy.apply(connection)
        return connection
    if unknown.make:
        placeholder: Connection = unknown.make(f"the connection {conn_id!r}")
        return placeholder
    raise AirflowNotFoundException(f"The conn_id `{conn_id}` isn't defined")


def read_connection(
    text: str, conn_id: str, origin: str, kind: type[Connection] = Connection
) -> Connection:
    text = _trimmed(text)
    read = kind.from_json if text.startswith("{") else kind.from_uri
    try:
        connection = read(text, conn_id=conn_id)
    except (AirflowException, RecursionError, TypeError, ValueError) as error:
        problem = str(error).rstrip(".")
    else:
        masking.add_connection(connection)
        return connection
    # This is raised outside the handler, as a JSONDecodeError carries the whole text. It is no
    # AirflowNotFoundException, on which cloud hooks fall back to the machine's own credentials.
    masking.add(text)
    raise AirflowException(f"{origin} cannot be read: {problem}.")


def get_variable(key: str, *, deserialize_json: bool) -> Any:
    """Return a variable's value. Raise KeyError if it is not set."""
    origin, value = f"The variable {key!r}", secrets.ask("get_variable", key=key)
    if value is None:
        origin = f"{VAR_ENV_PREFIX}{key}".upper()
        if (value := os.environ.get(origin)) is None:
            raise KeyError(key)
    # A backend that reads JSON or YAML may have decoded the value already.
    text = value if isinstance(value, str) else json.dumps(value, default=str)
    masking.add_variable(key, text)
    if not deserialize_json:
        return value
    try:
        return json.loads(text.lstrip("\ufeff"))
    except json.JSONDecodeError as error:
        raise json.JSONDecodeError(f"{origin} is not JSON: {error.msg}", text, error.pos) from None


def _trimmed(text: str) -> str:
    return text.lstrip("\ufeff").strip()
