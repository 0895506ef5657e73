"""What SnowflakeHook prepares for its driver, which an emulator would not check."""

import base64

import pytest
from airflow.providers.snowflake.hooks.snowflake import SnowflakeHook
from airflow.sdk import Connection
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from sqlalchemy.engine import make_url


@pytest.fixture(scope="module")
def password():
    return Connection.get("snowflake_default").password


@pytest.fixture(scope="module")
def key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@pytest.fixture(scope="module")
def encrypted_pem(key, password):
    """The key, with the connection's password as its passphrase."""
    encryption = serialization.BestAvailableEncryption(password.encode())
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption
    )


def driver_arguments(conn_id="snowflake_default", **overrides):
    """What get_conn() passes to the driver; no public method gives it without connecting."""
    return SnowflakeHook(conn_id, **overrides)._get_conn_params()


def test_the_connection_becomes_the_drivers_arguments(password):
    expected = {
        "user": "leoflow",
        "password": password,
        "account": "example",
        "database": "analytics",
        "schema": "public",
        "warehouse": "small",
        "role": "loader",
        "session_parameters": {"QUERY_TAG": "daily load"},
    }
    arguments = driver_arguments()
    assert {name: arguments[name] for name in expected} == expected


def test_the_hooks_arguments_override_the_connection():
    arguments = driver_arguments(warehouse="large", schema="staging")
    assert (arguments["warehouse"], arguments["schema"]) == ("large", "staging")
    assert arguments["role"] == "loader"


@pytest.mark.parametrize(("text", "expected"), [("True", True), ("false", False)])
def test_a_flag_typed_as_text_becomes_a_boolean(derive_connection, text, expected):
    conn_id = derive_connection("snowflake_default", extra={"ocsp_fail_open": text})
    assert driver_arguments(conn_id)["ocsp_fail_open"] is expected


def test_the_uri_carries_the_password_intact(password, derive_connection):
    # snowflake-sqlalchemy leaves "%" as it is in a URI, on Airflow too, so no escape survives.
    password = password.replace("%41", "")
    conn_id = derive_connection(
        "snowflake_default", password=password, extra={"host": None, "port": None}
    )
    url = make_url(SnowflakeHook(conn_id).get_uri())
    assert (url.username, url.password, url.host) == ("leoflow", password, "example")
    assert (url.database, url.query["warehouse"]) == ("analytics/public", "small")


def test_the_connection_type_resolves_to_a_hook_with_snowflakes_dialect():
    hook = Connection.get("snowflake_default").get_hook()
    assert type(hook) is SnowflakeHook
    assert hook.get_sqlalchemy_engine().dialect.name == "snowflake"


@pytest.mark.parametrize("field", ["private_key_file", "private_key_content"])
def test_an_encrypted_key_replaces_the_password(
    field, key, encrypted_pem, derive_connection, tmp_path
):
    file = tmp_path / "key.p8"
    file.write_bytes(encrypted_pem)
    value = str(file) if field == "private_key_file" else base64.b64encode(encrypted_pem).decode()
    arguments = driver_arguments(derive_connection("snowflake_default", extra={field: value}))
    loaded = serialization.load_der_private_key(arguments["private_key"], password=None)
    assert loaded.private_numbers() == key.private_numbers()
    assert "password" not in arguments


def test_a_wrong_passphrase_is_refused(encrypted_pem, derive_connection):
    extra = {"private_key_content": base64.b64encode(encrypted_pem).decode()}
    with pytest.raises(ValueError, match="Incorrect password"):
        driver_arguments(derive_connection("snowflake_default", password="wrong", extra=extra))


def test_two_keys_at_once_are_refused(derive_connection):
    extra = {"private_key_file": "key.p8", "private_key_content": "key"}
    with pytest.raises(ValueError, match="mutually exclusive"):
        driver_arguments(derive_connection("snowflake_default", extra=extra))
