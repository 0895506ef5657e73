"""Secrets backends: the base class, the configured one, and the local files."""

import json
from pathlib import Path

import pytest
from airflow import exceptions as errors
from airflow import models
from airflow._leoflow import secrets
from airflow.sdk import BaseHook, Connection, Variable
from airflow.sdk.log import redact
from airflow.secrets import BaseSecretsBackend
from airflow.secrets.environment_variables import EnvironmentVariablesBackend
from airflow.secrets.local_filesystem import LocalFilesystemBackend


class Store(BaseSecretsBackend):
    """Like a backend from before Airflow had teams, it takes no `team_name`."""

    def __init__(self, **entries):
        self.entries = entries

    def get_conn_value(self, conn_id):
        return self.get_variable(conn_id)

    def get_variable(self, key):
        failure = {"down": OSError, "denied": errors.AirflowSecretsBackendAccessDenied}.get(key)
        if failure:
            raise failure(key)
        return self.entries.get(key)


@pytest.fixture
def configure(monkeypatch):
    def configure(**entries):
        monkeypatch.setenv("AIRFLOW__SECRETS__BACKEND", f"{__name__}.Store")
        monkeypatch.setenv("AIRFLOW__SECRETS__BACKEND_KWARGS", json.dumps(entries))

    return configure


@pytest.mark.parametrize("text", ["x://db:5433", ' {"conn_type": "x", "host": "db", "port": 5433}'])
def test_a_backend_makes_connections_from_its_texts(text):
    connection = Store(c=text).get_connection("c")
    assert (type(connection), connection.conn_id) == (models.Connection, "c")
    assert connection.get_uri() == "x://db:5433"
    assert (Store().get_connection("c"), Store.build_path("a", "b", sep="-")) == (None, "a-b")


def test_what_a_backend_returns_is_masked():
    store = Store(
        c="x://ada:from-backend-1@db", api_token="from-backend-2", region="from-backend-3"
    )
    store.get_connection("c"), store.get_variable(key="api_token"), store.get_variable("region")
    assert redact("from-backend-1 from-backend-2 from-backend-3") == "*** *** from-backend-3"


def test_the_configured_backend_comes_before_the_environment(configure, monkeypatch):
    configure(a="x://backend", n="[1]")
    for name in ("CONN_A", "CONN_B", "VAR_N", "VAR_M"):
        monkeypatch.setenv(f"AIRFLOW_{name}", "x://environment")
    assert [BaseHook.get_connection(name).host for name in "ab"] == ["backend", "environment"]
    assert (Variable.get("n", deserialize_json=True), Variable.get("m")) == ([1], "x://environment")
    assert Variable.get("absent", default=None) is None
    with pytest.raises(errors.AirflowNotFoundException):
        BaseHook.get_connection("absent")


def test_the_workers_backend_and_single_arguments_win(configure, monkeypatch):
    configure(a="general")
    monkeypatch.setenv("AIRFLOW__SECRETS__BACKEND_KWARG__A", "single")
    assert Variable.get("a") == "single"
    monkeypatch.setenv("AIRFLOW__WORKERS__SECRETS_BACKEND", f"{__name__}.Store")
    monkeypatch.setenv("AIRFLOW__WORKERS__SECRETS_BACKEND_KWARGS", '{"a": "worker"}')
    assert Variable.get("a") == "worker"


def test_a_failing_backend_is_passed_over_unless_it_denies_access(configure, monkeypatch, caplog):
    configure()
    monkeypatch.setenv("AIRFLOW_VAR_DOWN", "environment")
    monkeypatch.setenv("AIRFLOW_VAR_DENIED", "environment")
    assert Variable.get("down") == "environment"
    assert "Store failed in get_variable(down)" in caplog.text
    with pytest.raises(PermissionError):
        Variable.get("denied")


@pytest.mark.parametrize(
    ("name", "value"),
    [("BACKEND", "no.Such"), ("BACKEND_KWARGS", "[1]"), ("BACKEND_KWARGS", '{"token": "tide-7",')],
)
def test_a_wrong_setting_is_named_and_not_shown(configure, monkeypatch, name, value):
    configure()
    monkeypatch.setenv(f"AIRFLOW__SECRETS__{name}", value)
    with pytest.raises(errors.AirflowConfigException, match=f"(?i){name}") as caught:
        Variable.get("k", default=None)
    assert "tide-7" not in str(caught.value)


def test_the_environment_is_a_backend_too(monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_C", "x://db")
    monkeypatch.setenv("AIRFLOW_VAR_K", "v")
    backend = EnvironmentVariablesBackend()
    assert (backend.get_connection("c").host, backend.get_variable("k")) == ("db", "v")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.env", "\ufeff# why\r\n\r\nc=x://db?k=v\r\n"),
        ("a.JSON", '{"c": {"conn_type": "x", "host": "db", "extra_dejson": {"k": "v"}}}'),
        ("a.json", '{"c": ["x://db?k=v"]}'),
    ],
)
def test_a_local_file_holds_connections(name, text):
    Path(name).write_bytes(text.encode())
    backend = LocalFilesystemBackend(connections_file_path=name)
    assert backend.get_connection("c").get_uri() == "x://db/?k=v"
    assert (backend.get_connection("other"), backend.get_variable("c")) == (None, None)


@pytest.mark.parametrize(
    ("name", "text"), [("a.env", "k=1\nk=2"), ("a.env", "k"), ("a.json", "[]"), ("a.txt", "k=1")]
)
def test_a_wrong_local_file_is_named(name, text):
    Path(name).write_text(text)
    with pytest.raises(errors.AirflowException, match=f"{name} must"):
        LocalFilesystemBackend(variables_file_path=name).get_variable("k")


def test_a_backend_is_made_once_with_its_arguments_masked_and_makes_the_sdks_connections(configure):
    configure(c="x://db", token="from-settings-1")
    assert type(BaseHook.get_connection("c")) is Connection
    assert secrets.configured() is secrets.configured()
    assert redact("from-settings-1") == "***"


def test_a_backend_may_hold_only_connections_or_decoded_values(configure, monkeypatch, caplog):
    configure(n={"a": [1]})
    assert (Variable.get("n"), Variable.get("n", deserialize_json=True)) == ({"a": [1]},) * 2
    monkeypatch.delattr(Store, "get_variable")
    assert (Variable.get("n", default=2), caplog.messages) == (2, [])


def test_a_backend_that_knows_of_teams_is_told_the_team():
    class Teams(BaseSecretsBackend):
        def get_conn_value(self, conn_id, team_name=None):
            return f"x://{team_name}"

    assert Teams().get_connection("c", team_name="blue").host == "blue"


@pytest.mark.parametrize("text", ['{"c": ["x://a", "x://b"]}', '{"c": []}'])
def test_a_local_file_cannot_give_a_connection_twice_or_never(text):
    Path("a.json").write_text(text)
    with pytest.raises(errors.AirflowException, match="'c' from LocalFilesystemBackend cannot be"):
        LocalFilesystemBackend(connections_file_path="a.json").get_connection("c")
