"""Which parts of a setting, a connection, a variable or a log record are secret."""

import asyncio
import base64
import enum
import json
import logging
import sys

import pytest
from airflow import models
from airflow._leoflow.masking import names
from airflow.sdk import Connection, Variable, conf
from airflow.sdk._shared.secrets_masker import SecretsMasker, _secrets_masker, reset_secrets_masker
from airflow.sdk.bases.secrets_backend import BaseSecretsBackend
from airflow.sdk.log import amask_secret, mask_secret, redact

FAILED = "<redaction-failed>"


@pytest.fixture(autouse=True)
def _no_secrets():
    reset_secrets_masker()


def endless():
    held = {}
    held["itself"] = held
    return held


@pytest.mark.parametrize(
    "name",
    "app_key certificate credential keytab kube_config oauth routing_key thumbprint write_key".split(),  # noqa: E501, SIM905
)
def test_some_names_are_sensitive_only_as_a_whole(name):
    for whole in (name, name.replace("_", "-"), name.title().replace("_", ""), f"extra__x__{name}"):
        assert names.is_sensitive(whole)
    assert not names.is_sensitive(f"{name}_path")


def test_settings_add_sensitive_names_or_turn_them_off(monkeypatch):
    assert names.is_sensitive("aPi-kEy")
    monkeypatch.setenv("AIRFLOW__CORE__SENSITIVE_VAR_CONN_NAMES", "IBAN, ,")
    assert (names.is_sensitive("my_iban"), names.is_sensitive("other")) == (True, False)
    monkeypatch.setenv("AIRFLOW__CORE__HIDE_SENSITIVE_VAR_CONN_FIELDS", "False")
    assert not names.is_sensitive("password")


@pytest.mark.parametrize(
    ("value", "harmless"),
    [("1", True), ("1" * 12, True), ("1" * 13, False), ("0.5", True), ("1.2.3", False), (1, False)],
)
def test_a_quantity_is_a_number_of_up_to_twelve_places(value, harmless):
    assert names.is_harmless("token_limit", value) is harmless


@pytest.mark.parametrize(
    ("key", "value", "text", "masked"),
    [
        ("plain", {"a": "value-1", "pin": 123456}, "value-1 123456", "value-1 123456"),
        ("plain", ["x://u:value-1@h", "value-2"], "value-1 value-2", "*** value-2"),
        ("plain", "Server=h;Pwd=value-1;Uid=value-2", "value-1 value-2", "*** value-2"),
        ("plain", '\t[{"token": "value-1"}]', "value-1", "***"),
        ("plain", json.dumps('{"token": "value-1"}'), "value-1", "***"),
        ("plain", 'X{"token": "value-1"}', "value-1", "value-1"),
        ("plain", "[" * 5000, "[[[[[", "[[[[["),
        ("token", "Basic value-1", "value-1", "***"),
        ("token", "TOKEN  value-1", "value-1", "***"),
        ("token", "Other value-1", "value-1", "value-1"),
        ("token", "  value-1\n  value-2", "value-1,value-2", "***,***"),
        ("token", "12345-a", "12345-a", "***"),
        ("token", "aardvark", "aardvark", "***"),
        ("oauth", {"a": "value-1", "Host": "value-2"}, "value-1 value-2", "*** value-2"),
        ("tokens", {"a": "value-1", "batch": 123456}, "value-1 123456", "*** 123456"),
        ("secret", {"tokenizer": {"a": "value-1"}}, "value-1", "***"),
        ("secret", {"a": "letters", "b": ["column", 1]}, "letters column", "*** ***"),
        ("secret", {"host": {"a": "value-1"}, "key": True}, "value-1 True", "value-1 True"),
        ("plain", {"token_id": 123456, "password": 1234.5}, "123456 1234.5", "123456 1234.5"),
    ],
)
def test_reading_a_variable_masks_only_what_is_secret_in_it(monkeypatch, key, value, text, masked):
    given = value if isinstance(value, str) else json.dumps(value)
    monkeypatch.setenv(f"AIRFLOW_VAR_{key.upper()}", given)
    Variable.get(key)
    assert redact(text) == masked


def test_a_connection_masks_a_key_file_as_its_password_and_a_password_in_its_host(deliver):
    key = json.dumps({"a": "value-1", "client_email": "value-2"})
    deliver(json.dumps({"password": key, "host": "jdbc:x://h?password=value-3"}))
    assert redact("value-1 value-2 value-3") == "*** value-2 ***"


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_a_basic_header_with_no_login_is_masked(deliver, caplog, encoding):
    deliver(json.dumps({"password": "grün-語"}))
    assert redact(base64.b64encode(":grün-語".encode(encoding, "replace")).decode()) == "***"
    assert caplog.messages == []


@pytest.mark.parametrize(
    "key",
    "password secret secret_key fernet_key token dsn a_conn a_conn_async engine_args a_kwargs".split(),  # noqa: E501, SIM905
)
def test_each_kind_of_secret_setting_is_masked(monkeypatch, key):
    monkeypatch.setenv(f"AIRFLOW__OWN__{key.upper()}", "value-1")
    assert redact(conf.get("own", key)) == "***"


def test_even_the_lowest_setting_masks_one_letter_and_never_an_empty_text(monkeypatch):
    monkeypatch.setenv("AIRFLOW__LOGGING__MIN_LENGTH_MASKED_SECRET", "0")
    masker = SecretsMasker()
    masker.add_mask(["", "q"])
    assert masker.redact("aqa") == "a***a"


class Backend(BaseSecretsBackend):
    def get_connection(self, conn_id):
        return Connection(conn_id=conn_id, password="value-1")

    def get_conn_value(self, conn_id):
        return "x://u:value-1@h"

    def get_variable(self, key):
        return "value-1"


@pytest.mark.parametrize(
    "read",
    [
        lambda: asyncio.run(amask_secret("value-1")),
        lambda: _secrets_masker().add_mask("value-1"),
        lambda: Variable.get("token", default="value-1"),
        lambda: models.Connection(password="value-1"),
        lambda: Connection(conn_id="c", extra='{"token": "value-1"}').extra_dejson,
        lambda: Connection(conn_id="c", password="value-1").test_connection(),
        lambda: Backend().get_connection("c"),
        lambda: Backend().get_conn_value(conn_id="c"),
        lambda: Backend().get_variable("token"),
    ],
)
def test_each_way_to_come_by_a_secret_masks_it(read):
    read()
    assert redact("value-1") == "***"


def test_a_backends_static_method_stays_static():
    own = type("Own", (BaseSecretsBackend,), {"get_variable": staticmethod(lambda key: key)})
    assert own().get_variable("k") == "k"


@pytest.mark.parametrize("hide", [redact, _secrets_masker().redact])
def test_redacting_reaches_into_enumerations_and_sets_and_survives_a_cycle(hide):
    mask_secret("value-1")
    member = enum.Enum("Own", {"A": "value-1"}).A
    assert hide([member, {"value-1"}, ("value-1",)]) == ["***", ("***",), ("***",)]
    assert hide(endless()) == FAILED


def test_a_masker_can_be_reset_and_its_filter_turned_off(monkeypatch):
    monkeypatch.setattr(SecretsMasker, "mask_secrets_in_logs", True)
    masker, record = SecretsMasker(), logging.makeLogRecord({"msg": "value-1"})
    masker.add_mask("value-1")
    SecretsMasker.disable_log_masking()
    assert (masker.filter(record), record.msg) == (True, "value-1")
    masker.reset_masker()
    assert masker.redact("value-1") == "value-1"


def test_a_subclass_is_told_how_deep_it_is():
    class Depths(SecretsMasker):
        def _redact(self, item, name, depth, max_depth):
            return super()._redact(item, name, depth, max_depth) if item else (depth, max_depth)

    assert Depths().redact([0, [0, [0]]], max_depth=9) == [(1, 9), [(2, 9), [(3, 9)]]]


class Unreadable(dict):
    def items(self):
        raise OSError


@pytest.fixture
def handle():
    """Log a record while a secret is known, and return it as a handler gets it."""
    mask_secret("value-1")
    logger, handler, seen = logging.Logger("own"), logging.Handler(), []
    handler.emit = seen.append
    logger.addHandler(handler)
    logger.propagate, logger.parent = False, logging.root

    def handle(**fields):
        logger.handle(logging.makeLogRecord({"levelno": logging.INFO, **fields}))
        return seen.pop()

    return handle


@pytest.mark.parametrize(
    ("msg", "args", "handled"),
    [
        ("%s %s", (1, "plain"), ("%s %s", (1, "plain"))),
        ("%s", ("value-1",), ("***", ())),
        ("%d", ("value-1",), ("%d ('***',)", ())),
        ("%(a)s", {"a": 1}, ("%(a)s", {"a": 1})),
        ("%(a)s", {"a": 1, "b": "value-1"}, ("1", ())),
        ("%s %s", ([{"token": "v"}], 1), ("%s %s", ([{"token": "***"}], 1))),
        ({"token": "v", "token_limit": "5"}, (), ({"token": "***", "token_limit": "5"}, ())),
        ("%s", (endless(),), (f"%s {FAILED}", ())),
        ("%s", (Unreadable(),), (FAILED, ())),
    ],
)
def test_a_record_keeps_its_arguments_unless_they_hold_a_secret(handle, msg, args, handled):
    record = handle(msg=msg, args=args)
    assert (record.msg, record.args) == handled


def test_a_records_other_parts_are_masked_or_else_left_as_they_are(handle):
    record = handle(exc_text="value-1", stack_info="value-1", rows=[1], token="v", name="value-1")
    assert (record.exc_text, record.stack_info, record.token) == ("***", "***", "***")
    assert (record.rows, record.name) == ([1], "value-1")
    try:
        raise ValueError("plain")
    except ValueError:
        assert handle(exc_info=sys.exc_info()).exc_info == sys.exc_info()


def test_logging_is_wrapped_once_however_many_secrets_are_read():
    mask_secret("value-1")
    wrapped = logging.Logger.callHandlers
    mask_secret("value-2")
    assert logging.Logger.callHandlers is wrapped
