"""Connections and variables, as Leoflow's agent delivers them: in environment variables."""

import json
import os
from typing import Any

from airflow._leoflow import connection_policy, masking, unknown
from airflow._leoflow.refusal import refusal
from airflow.sdk.definitions.connection import Connection
from airflow.sdk.exceptions import AirflowException, AirflowNotFoundException

VARIABLE_PREFIX = "AIRFLOW_VAR_"


def get_connection(conn_id: str) -> Connection:
    name = f"AIRFLOW_CONN_{conn_id}".upper()
    text = os.environ.get(name, "") if isinstance(conn_id, str) else ""
    text = text.lstrip("\ufeff").strip()
    if not text:
        if unknown.make:
            placeholder: Connection = unknown.make(f"the connection {conn_id!r}")
            return placeholder
        _refuse_secrets_backend(name)
        raise AirflowNotFoundException(f"The conn_id `{conn_id}` isn't defined")

    read = Connection.from_json if text.startswith("{") else Connection.from_uri
    try:
        connection = read(text, conn_id=conn_id)
    except (AirflowException, RecursionError, TypeError, ValueError) as error:
        problem = str(error).rstrip(".")
    else:
        masking.add_connection(connection)
        connection_policy.apply(connection)
        return connection
    # This is raised outside the handler, as a JSONDecodeError carries the whole text. It is no
    # AirflowNotFoundException, on which cloud hooks fall back to the machine's own credentials.
    masking.add(text)
    raise AirflowException(f"{name} cannot be read: {problem}.")


def get_variable(key: str, *, deserialize_json: bool) -> Any:
    """Return a variable's value. Raise KeyError if it is not set."""
    name = f"{VARIABLE_PREFIX}{key}".upper()
    text = os.environ.get(name)
    if text is None:
        _refuse_secrets_backend(name)
        raise KeyError(key)
    masking.add_variable(key, text)
    if not deserialize_json:
        return text
    try:
        return json.loads(text.lstrip("\ufeff"))
    except json.JSONDecodeError as error:
        raise json.JSONDecodeError(f"{name} is not JSON: {error.msg}", text, error.pos) from None


def _refuse_secrets_backend(name: str) -> None:
    """Airflow would ask the backend, so "not set" would be the wrong answer."""
    if os.environ.get("AIRFLOW__SECRETS__BACKEND"):
        raise refusal("A secrets backend (AIRFLOW__SECRETS__BACKEND)", f"Set {name} instead.")
