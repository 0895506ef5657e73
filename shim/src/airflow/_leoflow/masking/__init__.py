"""Keeps secrets out of a task's output. This module decides what is secret."""

import binascii
import functools
import json
import logging
import re
from collections.abc import Callable, Iterable
from typing import Any

from airflow._leoflow.masking import names
from airflow._leoflow.masking.names import is_sensitive as is_sensitive
from airflow.sdk.configuration import conf

_EMBEDDED_PASSWORD = r"(?i)://[^:/@\s]*:([^/\s]+)@|\b(?:password|pwd)=([^;&\s]+)"
_AUTH_SCHEMES = ("basic", "bearer", "token")


def add(secret: Any, name: str | None = None) -> None:
    """Mask a text, or those in a container. One that has a name is masked if that is sensitive."""
    for text in texts_in(secret, name, is_sensitive):
        _add_text(text)


def add_connection(connection: Any) -> None:
    login, password, extra = connection.login, connection.password, connection.extra
    if password:
        if not _is_maskable(str(password)):
            _warn_of_unmasked(connection.conn_id)
        add_fields(str(password), sensitive=True)
        # requests and aiohttp encode a Basic header as Latin-1, and most others as UTF-8.
        for encoding in ("latin-1", "utf-8"):
            basic_auth = f"{login or ''}:{password}".encode(encoding, "replace")
            add(binascii.b2a_base64(basic_auth, newline=False).decode())
    add_fields(connection.host)
    if isinstance(extra, str):
        add(extra)
        add_fields(extra)


def add_variable(key: str, text: str) -> None:
    _add_field(key, text, inherited=False)


def add_fields(value: Any, *, sensitive: bool = False) -> None:
    """Mask what is secret in a value, at any depth. A sensitive one is secret as a whole."""
    _add_value(value, texts=sensitive, fields=sensitive)


def redact(value: Any, name: object = None, replacement: str = "***") -> Any:
    """Return a copy without the known secrets, and without any text under a sensitive name."""
    from airflow._leoflow.masking import known, redaction

    def copy(item: Any, key: object) -> Any:
        if is_sensitive(key):
            return redaction.hide_all(item, replacement)
        if isinstance(item, str):
            return known.mask_text(item, replacement)
        return redaction.redact_members(item, copy)

    try:
        return copy(value, name)
    except RecursionError:
        return redaction.FAILED


def parse_json(text: str) -> Any:
    """Return the value of a JSON text, or None if it is not one."""
    try:
        return json.loads(text)
    except (RecursionError, ValueError):
        return None


def texts_in(secret: Any, name: Any, is_hidden: Callable[[Any], bool]) -> Iterable[str]:
    """Yield the texts that Airflow would mask, but for quantities and lists of columns."""
    if isinstance(secret, dict):
        for key, value in secret.items():
            yield from texts_in(value, key, is_hidden)
    elif name and names.is_harmless(name, secret):
        return
    elif isinstance(secret, str):
        if not name or is_hidden(name):
            # Output is often written, indented or trimmed line by line.
            yield from filter(_is_maskable, {secret, *map(str.strip, secret.splitlines())})
    elif isinstance(secret, Iterable):
        for value in secret:
            yield from texts_in(value, name, is_hidden)


def _add_field(name: str, value: Any, *, inherited: bool) -> None:
    """A field inherits from a mapping that is a secret as a whole, such as a key file."""
    parsed = _parse_container(value) if isinstance(value, str) else value
    if names.is_harmless(name, value) or names.is_harmless(name, parsed):
        return
    if not is_sensitive(name):
        inherited = inherited and not names.is_descriptive(name)
        if isinstance(value, list) and names.are_names(value):
            inherited = False
        _add_value(value, texts=inherited, fields=inherited)
    elif type(value) is not int:
        _add_value(value, texts=True, fields=inherited or names.is_about_a_secret(name))
    if type(value) is int and (inherited or is_sensitive(name)) and names.is_secret_noun(name):
        add(str(value))


def _add_value(value: Any, *, texts: bool, fields: bool) -> None:
    """Mask the value's texts and its mappings' fields as told, and what else is secret in it."""
    if isinstance(value, dict):
        for key, field in value.items():
            _add_field(key, field, inherited=fields)
    elif isinstance(value, list):
        for item in value:
            _add_value(item, texts=texts, fields=fields)
    elif isinstance(value, str):
        if "://" in value or "=" in value:
            add(re.findall(_EMBEDDED_PASSWORD, value))
        if texts:
            scheme, _, credentials = value.partition(" ")
            add([value, credentials.strip()] if scheme.lower() in _AUTH_SCHEMES else value)
        _add_value(_parse_container(value), texts=texts, fields=fields)


def _add_text(text: str) -> None:
    # A task with no secret loads neither module, and the filter starts while the second loads.
    from airflow._leoflow.masking import filters

    filters.start()

    from airflow._leoflow.masking import known

    known.add(text)


def _parse_container(text: str) -> Any:
    text = text.lstrip("\ufeff \t\r\n")
    return parse_json(text) if text.startswith(("{", "[", '"')) else None


def _is_maskable(text: str) -> bool:
    """Masking a very short or common text would garble the log, and so give the text away."""
    shortest = max(conf.getint("logging", "min_length_masked_secret"), 1)
    return len(text) >= shortest and text.lower() != "airflow"


@functools.cache
def _warn_of_unmasked(conn_id: str) -> None:
    logging.getLogger(__name__).warning(
        "The password of the connection %r is too short or too common to be masked.", conn_id
    )
