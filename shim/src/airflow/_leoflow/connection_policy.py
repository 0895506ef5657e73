"""The one place where a connection is adjusted, by its type, before a hook sees it."""

from collections.abc import Callable

from airflow.sdk.definitions.connection import Connection


def _keep_encrypted(connection: Connection) -> None:
    """HttpHook takes its protocol from `schema`, where an https:// URI has its path or nothing."""
    host, path = connection.host or "", connection.schema or ""
    if "://" in host or path in ("http", "https"):
        return
    if host.count(":") > 1 and not host.startswith("["):
        host = connection.host = f"[{host}]"
    if path:
        # The hook appends the port to the host, which would put it after the path.
        port = f":{connection.port}" if connection.port else ""
        connection.host, connection.port = f"{host}{port}/{path.lstrip('/')}", None
    connection.schema = "https"


def _choose_google_credentials(connection: Connection) -> None:
    """Imported late, so that an edit to that file reruns only the cells that use Google."""
    from airflow._leoflow.google import choose_credentials

    choose_credentials(connection)


POLICIES: dict[str | None, Callable[[Connection], None]] = {
    "https": _keep_encrypted,
    **dict.fromkeys(
        ("google_cloud_platform", "gcpbigquery", "gcpcloudsql", "gcpspanner", "gcpssh"),
        _choose_google_credentials,
    ),
}


def apply(connection: Connection) -> None:
    if policy := POLICIES.get(connection.conn_type):
        policy(connection)
