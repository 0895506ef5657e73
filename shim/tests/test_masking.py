"""What counts as secret, and that it is found in every spelling."""

import base64
import json
import logging
from urllib.parse import quote, quote_plus

import pytest
import requests
from airflow.sdk import Variable
from airflow.sdk._shared.secrets_masker import SecretsMasker, _secrets_masker, reset_secrets_masker
from airflow.sdk.configuration import conf
from airflow.sdk.log import mask_secret, redact

SECRET = "tidé p!'\"\\/@%41+語"


@pytest.fixture(autouse=True)
def _no_secrets():
    reset_secrets_masker()


def masker_of(*secrets):
    masker = SecretsMasker()
    masker.add_mask(secrets)
    return masker


@pytest.mark.parametrize(
    "spell",
    [
        str,
        quote,
        quote_plus,
        lambda text: quote(text, safe="!@'+"),
        lambda text: quote(quote(text)),
        lambda text: "".join(f"%{byte:02x}" for byte in text.encode()),
        lambda text: repr(text)[1:-1],
        lambda text: ascii(text)[1:-1],
        lambda text: repr(text.encode())[2:-1],
        lambda text: json.dumps(text)[1:-1],
        lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
        lambda text: repr(json.dumps(text))[2:-2],
        lambda text: quote_plus(json.dumps(text)[1:-1]),
    ],
)
def test_every_spelling_is_masked_and_nothing_around_it(spell):
    assert masker_of(SECRET).redact(f"%20é {spell(SECRET)} 5%") == "%20é *** 5%"


def test_overlapping_secrets_leave_no_part_visible():
    assert masker_of("abcdef", "defghi").redact("abcdefghi abcdefabcdef") == "*** ******"


def test_short_and_common_texts_are_not_masked():
    for secret in ("", "abcd", "vwxyz", "airflow", "a.b*(tide)$"):
        mask_secret(secret)
    assert redact("abcd vwxyz airflow a.b*(tide)$ aXb") == "abcd *** airflow *** aXb"


@pytest.mark.parametrize(
    "name",
    ["password", "My_Token", "api-key", "privateKey", "keyfile_dict", "dsn", "extra__x__keytab"],
)
def test_a_sensitive_name_hides_its_value(name):
    assert redact({name: {"a": ["v"], "n": 1}, "key_path": "v"}) == {
        name: {"a": ["***"], "n": 1},
        "key_path": "v",
    }


def test_reading_a_connection_masks_its_secrets_and_no_more(deliver):
    key = json.dumps({"private_key": "first-line\nsecond-line", "project_id": "open-project"})
    extra = {
        "keyfile_dict": key,
        "secret": {"v": "inner-1"},
        "uri": "db://u:inner-2@h",
        "z": "north",
    }
    deliver(json.dumps({"login": "ada-login", "password": "rock!pool", "extra": extra}))
    basic_auth = base64.b64encode(b"ada-login:rock!pool").decode()
    assert redact(f"rock%21pool second-line inner-1 inner-2 {basic_auth}") == "*** " * 4 + "***"
    assert redact("ada-login open-project north") == "ada-login open-project north"


def test_a_password_that_cannot_be_masked_is_reported_once(monkeypatch, caplog):
    from airflow.sdk import Connection

    monkeypatch.setenv("AIRFLOW_CONN_SHORT", "x://ada:abc@db")
    Connection.get("short")
    Connection.get("short")
    assert caplog.text.count("too short") == 1


def test_reading_a_variable_masks_it_by_its_name_or_its_keys(monkeypatch):
    values = {"api_key": "value-1", "region": "value-2", "db": '{"password": "value-3"}'}
    for key, text in {**values, "secret": '{"x": "value-4"}'}.items():
        monkeypatch.setenv(f"AIRFLOW_VAR_{key.upper()}", text)
        Variable.get(key, deserialize_json=text.startswith("{"))
    assert redact("value-1 value-2 value-3 value-4") == "*** value-2 *** ***"


@pytest.mark.parametrize(
    ("key", "text", "secret"),
    [
        ("db", '{"password": "hidden-1", "user": "open-user"}', "hidden-1"),
        ("db_url", "postgres://open-user:hidden%402@db/sales", "hidden@2"),
        ("secret", '\ufeff{"token": "t", "key": "hidden-3", "user": "open-user"}', "hidden-3"),
        ("auth_header", "Bearer hidden-4", "hidden-4"),
    ],
)
def test_a_secret_inside_a_variables_text_is_masked(monkeypatch, key, text, secret):
    monkeypatch.setenv(f"AIRFLOW_VAR_{key.upper()}", text)
    Variable.get(key)
    assert redact(f"open-user {secret}") == "open-user ***"


def test_the_basic_header_that_requests_sends_is_masked(deliver):
    connection = deliver("http://ada:gr%C3%BCn-pool@api")
    request = requests.Request("GET", "http://api", auth=(connection.login, connection.password))
    assert redact(request.prepare().headers["Authorization"]) == "Basic ***"


@pytest.fixture(params=["extra", "extra_dejson", "variable", "variable with JSON"])
def read_field(request, deliver, monkeypatch):
    """Read a named value in each way that a task can."""

    def read_field(name, value):
        if request.param == "extra":
            deliver(json.dumps({"extra": {name: value}}))
        elif request.param == "extra_dejson":
            assert deliver(json.dumps({"extra": {name: value}})).extra_dejson == {name: value}
        elif request.param == "variable":
            text = value if isinstance(value, str) else json.dumps(value)
            monkeypatch.setenv(f"AIRFLOW_VAR_{name.upper()}", text)
            Variable.get(name)
        else:
            monkeypatch.setenv("AIRFLOW_VAR_SETTINGS", json.dumps({name: value}))
            Variable.get("settings", deserialize_json=True)

    return read_field


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("max_tokens", 50000, "150000 rows"),
        ("max_tokens", "50000", "150000 rows"),
        ("maxOutputTokens", "50000", "150000 rows"),
        ("token_count", 12345, "12345"),
        ("token_ttl_seconds", "86400", "86400"),
        ("secret_columns", ["email", "address_2"], "email address_2"),
        ("tokenizer", {"name": "bert-base", "vocabulary": 30522}, "bert-base 30522"),
        ("secret_rules", {"hash": ["email", "phone"], "batch": 10000}, "email phone 10000"),
        ("secret", {"table": "customers", "key": "hidden-1"}, "customers"),
    ],
)
def test_a_limit_a_count_or_a_list_of_columns_is_no_secret(read_field, name, value, text):
    read_field(name, value)
    assert redact(text) == text


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("password", "123456", "123456"),
        ("password", 123456, "123456"),
        ("max_password", "123456", "123456"),
        ("secret_number", "123456", "123456"),
        ("token_count", "hidden-1", "hidden-1"),
        ("max_tokens", "1234567890123456", "1234567890123456"),
        ("tokenizer", "hidden-1", "hidden-1"),
        ("tokenizer", {"api_key": "hidden-1"}, "hidden-1"),
        ("passwords", ["hunter", "letmein"], "letmein"),
        ("secret_fields", ["email", "x9Yq2w7Z"], "x9Yq2w7Z"),
        ("proxies", {"https": "http://gate.test"}, "http://gate.test"),
        ("secret", {"codes": ["x9Yq2w7Z"], "pin": 123456}, "x9Yq2w7Z"),
        ("secret", {"codes": ["x9Yq2w7Z"], "pin": 123456}, "123456"),
    ],
)
def test_anything_else_under_a_sensitive_name_is_masked(read_field, name, value, secret):
    read_field(name, value)
    assert redact(secret) == "***"


def test_a_secret_in_another_script_does_not_mask_question_marks():
    assert masker_of("пароль").redact("?????? пароль %D0%BF") == "?????? *** %D0%BF"


def test_a_kubernetes_variable_is_masked_by_its_name():
    class V1EnvVar:
        def to_dict(self):
            return {"name": "API_KEY", "value": "v"}

    assert redact([V1EnvVar()]) == [{"name": "API_KEY", "value": "***"}]


def test_a_masker_of_ones_own_keeps_its_secrets_to_itself():
    assert masker_of("tide-pool").redact({"a": "tide-pool", "token": "v"}, replacement="-") == {
        "a": "-",
        "token": "-",
    }
    assert redact("tide-pool") == "tide-pool"


def test_a_masker_filters_records_once_that_is_enabled(monkeypatch):
    record = logging.makeLogRecord({"msg": "seen %s", "args": ("tide-pool",)})
    monkeypatch.setattr(SecretsMasker, "mask_secrets_in_logs", False)
    SecretsMasker.enable_log_masking()
    assert masker_of("tide-pool").filter(record)
    assert record.getMessage() == "seen ***"


def test_a_subclass_can_borrow_the_tasks_secrets_and_extend_the_walk():
    class Redactor(SecretsMasker):
        def _redact(self, item, name, depth, max_depth):
            item = item.decode() if isinstance(item, bytes) else item
            return super()._redact(item, name, depth, max_depth)

    mask_secret("tide-pool")
    redactor = Redactor()
    redactor.replacer = _secrets_masker().replacer
    assert redactor.redact({"a": [b"low tide-pool"]}) == {"a": ["low ***"]}


def test_reading_a_secret_setting_masks_it(monkeypatch):
    for key, value in {"smtp_password": "hidden-1", "smtp_host": "open-host"}.items():
        monkeypatch.setenv(f"AIRFLOW__SMTP__{key.upper()}", value)
        assert conf.get("smtp", key) == value
    assert redact("hidden-1 open-host") == "*** open-host"


def test_the_shortest_masked_length_can_be_set(monkeypatch):
    monkeypatch.setenv("AIRFLOW__LOGGING__MIN_LENGTH_MASKED_SECRET", "3")
    mask_secret(["ab", "xyz"])
    assert redact("ab xyz 3") == "ab *** 3"
