"""Leoflow's wire format: a connection as its agent writes it into AIRFLOW_CONN_*."""

from urllib.parse import quote, quote_plus

# The punctuation that Go's net/url leaves unescaped in each part of a URL.
_KEPT_IN_USER = "$&+,;="
_KEPT_IN_HOST = "!$&'()*+,;=:[]<>\""
_KEPT_IN_PATH = "$&+,/:;=@"


def render(
    *,
    conn_type: str,
    host: str = "",
    login: str = "",
    password: str = "",
    port: int | None = None,
    schema: str = "",
    extra: str = "",
) -> str:
    """Return the URI that the agent delivers for these fields, byte for byte."""
    rest = ""
    if login or password:
        rest += f"{quote(login, _KEPT_IN_USER)}:{quote(password, _KEPT_IN_USER)}@"
    rest += quote(host, _KEPT_IN_HOST)
    if port is not None:
        rest += f":{port}"
    if schema:
        rest += "/" + quote(schema.removeprefix("/"), _KEPT_IN_PATH)
    scheme = conn_type.replace("_", "-")
    uri = f"{scheme}://{rest}" if rest else f"{scheme}:"
    return f"{uri}?__extra__={quote_plus(extra)}" if extra else uri
