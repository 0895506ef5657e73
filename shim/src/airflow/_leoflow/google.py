"""Leoflow's order of Google Cloud credentials. The provider refuses to be given more than one."""

import functools
import json
import logging
import re
from typing import Any

from airflow._leoflow import masking
from airflow._leoflow.requirements import need
from airflow.sdk.definitions.connection import Connection
from airflow.sdk.exceptions import AirflowException

_OLD_PREFIX = "extra__google_cloud_platform__"
_SOURCES = ("keyfile_dict", "key_path", "key_secret_name")
_TIMEOUT_S = 60


def choose_credentials(connection: Connection) -> None:
    """Keep the first source that is set. With none, the provider uses default credentials."""
    given = connection.extra_dejson
    if not isinstance(given, dict):
        return
    winner = next((source for source in _SOURCES if _field(given, source)), None)
    value = _field(given, winner) if winner else None
    if winner == "keyfile_dict":
        _warn_of_stored_key(connection.conn_id)
    elif winner == "key_secret_name":
        project = _field(given, "key_secret_project_id")
        winner, value = "keyfile_dict", _fetch_key(connection.conn_id, str(value), project)

    dropped = {*_SOURCES, "key_secret_project_id", *(["credential_config_file"] if winner else [])}
    extra = {
        key: field for key, field in given.items() if key.removeprefix(_OLD_PREFIX) not in dropped
    }
    if winner:
        extra[winner] = value
    if extra != given:
        connection.extra = json.dumps(extra)


def _field(extra: dict[str, Any], name: str) -> Any:
    """A field under its current name wins over the old one, unless it was left blank."""
    return next(filter(_is_set, (extra.get(name), extra.get(_OLD_PREFIX + name))), None)


def _is_set(value: object) -> bool:
    return bool(value.strip() if isinstance(value, str) else value)


@functools.cache
def _warn_of_stored_key(conn_id: str) -> None:
    logging.getLogger(__name__).warning(
        "The connection %r stores a service account key in keyfile_dict. "
        "Prefer default credentials, key_path or key_secret_name.",
        conn_id,
    )


def _fetch_key(conn_id: str, secret: str, project: str | None) -> str:
    """Read a key from Secret Manager with default credentials. It stays in memory."""
    purpose = f"key_secret_name in the connection {conn_id!r} needs"
    manager = need("google.cloud.secretmanager", purpose, "google-cloud-secret-manager")
    auth = need("google.auth", purpose, "google-auth")
    failure = f"The connection {conn_id!r} cannot get its key from Secret Manager ({secret})"
    try:
        credentials, default_project = auth.default()
        name = _version_name(secret, project or default_project)
        client = manager.SecretManagerServiceClient(
            credentials=credentials, client_options=_client_options(name)
        )
        with client:
            response = client.access_secret_version(request={"name": name}, timeout=_TIMEOUT_S)
    except Exception as error:
        raise AirflowException(f"{failure}: {error}") from error

    key: str = response.payload.data.decode("utf-8-sig", errors="replace")
    masking.add_fields(key, sensitive=True)
    if not isinstance(masking.parse_json(key), dict):
        raise AirflowException(f"{failure}: the secret is not a JSON key file.")
    return key


def _version_name(secret: str, project: str | None) -> str:
    if not secret.startswith("projects/"):
        if not project:
            raise ValueError("the default credentials name no project; set key_secret_project_id")
        secret = f"projects/{project}/secrets/{secret}"
    return secret if "/versions/" in secret else f"{secret}/versions/latest"


def _client_options(name: str) -> dict[str, str] | None:
    """Only its region's endpoint serves a regional secret."""
    regional = re.match(r"projects/[^/]+/locations/([a-z0-9-]+)/", name)
    if not regional or regional[1] == "global":
        return None
    return {"api_endpoint": f"secretmanager.{regional[1]}.rep.googleapis.com"}
