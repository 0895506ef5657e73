"""Fixtures that every provider's smoke tests share."""

import json
import os
import uuid
from urllib.parse import unquote, urlsplit

import pytest

pytest.register_assert_rewrite("sql_suite")

CONNECTION_FIELDS = ("conn_type", "host", "port", "login", "password", "schema")


@pytest.fixture(scope="session")
def namespace():
    """Lower-case letters and digits that no other cell, and no other run of this one, has."""
    return os.environ["AIRFLOW_VAR_NAMESPACE"]


@pytest.fixture
def unique_name(namespace):
    """A name of this test's own, valid as a table, a bucket, a key or a file."""
    return f"t{namespace}{uuid.uuid4().hex[:8]}"


@pytest.fixture
def derive_connection(monkeypatch):
    """Deliver a variant of a connection for the length of one test, and return its id.

    Keywords replace fields, and `extra` is merged into the connection's own:
    `derive_connection("redis_default", password="wrong", extra={"db": 3})`.
    """
    from airflow.sdk import Connection

    def derive(conn_id, *, extra=None, **changes):
        original = Connection.get(conn_id)
        fields = {name: getattr(original, name) for name in CONNECTION_FIELDS} | changes
        fields["extra"] = original.extra_dejson | (extra or {})
        variant_id = f"{conn_id}_{uuid.uuid4().hex[:8]}"
        monkeypatch.setenv(f"AIRFLOW_CONN_{variant_id.upper()}", json.dumps(fields))
        return variant_id

    return derive


@pytest.fixture
def delivered_password():
    """Return a function that reads a connection's password off the wire, without Airflow."""

    def read(conn_id):
        password = unquote(urlsplit(os.environ[f"AIRFLOW_CONN_{conn_id.upper()}"]).password)
        assert set(password) & set("@:/?#%"), "this password would not test percent-encoding"
        assert unquote(password) != password, "this password would survive a second decoding"
        return password

    return read
