"""What a field's name says about its value."""

import re

from airflow.sdk.configuration import conf

# A name is sensitive if it contains one of the first, or is one of the second.
SENSITIVE_PARTS = frozenset(
    """access_key access_token api_key apikey auth_header authorization bearer connection_string dsn
    keyfile_dict passphrase passwd password private_key proxies proxy proxy_password secret
    service_account service_key token webhook_url""".split()  # noqa: SIM905
)
_SENSITIVE_NAMES = frozenset(
    """app_key certificate credential keytab kube_config oauth routing_key thumbprint
    write_key""".split()  # noqa: SIM905
)
# These say whose a secret is and where it is used. Masking them would blot out the log.
_DESCRIPTIVE = (
    r"type|project_id|client_email|client_id|universe_domain|(auth|token)_ur[il]|\w+_cert_url"
    r"|user|username|login|host|port|database|dbname|schema|table|engine|region|model|format"
)
_QUANTITIES = frozenset(
    """budget count days expires expiry hours interval len length lifetime limit max maximum min
    minimum minutes ms num per port quota retries seconds size threshold timeout total ttl usage
    used""".split()  # noqa: SIM905
)
_SECRET_NOUNS = ("code", "key", "passphrase", "passwd", "password", "pin", "secret", "token")
_COLUMN_NOUNS = ("cols", "column_names", "columns", "field_names", "fields")
_WORD_BREAK = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"


def is_sensitive(name: object) -> bool:
    """Airflow's rule, by which `tokenizer` is sensitive too."""
    if not isinstance(name, str) or not conf.getboolean("core", "hide_sensitive_var_conn_fields"):
        return False
    parts = _parts()
    return any(
        words.rpartition("__")[2] in _SENSITIVE_NAMES or any(part in words for part in parts)
        for words in {re.sub(r"\W+", "_", name.strip().lower()), _snake_case(name)}
    )


def is_about_a_secret(name: str) -> bool:
    """Tell whether a name is sensitive by a whole word, as `tokens` is and `tokenizer` is not."""
    words = f"{_snake_case(name)}_"
    parts = _parts() | _SENSITIVE_NAMES
    return any(f"{part}_" in words or f"{part}s_" in words for part in parts)


def is_descriptive(name: object) -> bool:
    return bool(re.fullmatch(_DESCRIPTIVE, str(name), re.I))


def is_secret_noun(name: object) -> bool:
    return _snake_case(str(name)).endswith(_SECRET_NOUNS)


def is_harmless(name: object, value: object) -> bool:
    """Tell whether the name and the value both say that this is a quantity or a list of columns."""
    if isinstance(value, list | tuple):
        return _snake_case(str(name)).endswith(_COLUMN_NOUNS) and are_names(value)
    return (
        isinstance(value, str)
        and len(value) <= 12
        and value.replace(".", "", 1).isdecimal()
        and not _QUANTITIES.isdisjoint(_snake_case(str(name)).split("_"))
        and not is_secret_noun(name)
    )


def are_names(values: list[object] | tuple[object, ...]) -> bool:
    """Tell whether all are made of words, as `address_2` is and a generated secret is not."""
    return all(
        isinstance(value, str)
        and re.fullmatch(r"([a-z]{1,20}_+)*[a-z]{0,20}\d{0,2}", _snake_case(value))
        for value in values
    )


def _parts() -> frozenset[str]:
    configured = conf.getlist("core", "sensitive_var_conn_names")
    return SENSITIVE_PARTS.union(part.lower() for part in configured if part)


def _snake_case(name: str) -> str:
    return re.sub(r"\W+", "_", re.sub(_WORD_BREAK, "_", name.strip()).lower())
