"""The Connection classes, and the hooks that real providers make of them."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from airflow import models
from airflow.exceptions import AirflowException
from airflow.hooks.base import BaseHook
from airflow.providers.http.hooks.http import HttpHook
from airflow.providers.sqlite.hooks.sqlite import SqliteHook
from airflow.sdk import Connection


@pytest.mark.parametrize(
    ("fields", "uri"),
    [
        (
            {"host": "db", "login": "a@b", "password": "a b+c/d:%", "port": 1, "schema": "my db"},
            "my-type://a%40b:a%20b%2Bc%2Fd%3A%25@db:1/my%20db",
        ),
        ({"extra": '{"project": "demo"}'}, "my-type:///?project=demo"),
        (
            {"host": "https://api/v1", "login": "a", "port": 8443},
            "my-type://https://a@api%2Fv1:8443",
        ),
        ({"schema": "s", "extra": '{"v": 7.3}'}, "my-type:///s?__extra__=%7B%22v%22%3A+7.3%7D"),
        ({"port": 80}, "my-type://@:80"),
    ],
)
def test_get_uri_writes_as_airflow_does(fields, uri):
    assert Connection(conn_id="c", conn_type="my_type", **fields).get_uri() == uri


@pytest.mark.parametrize(
    ("extra", "decoded"),
    [(None, {}), ("", {}), ('{"a": {"b": null}}', {"a": {"b": None}}), ("[1]", [1]), ("no", {})],
)
def test_extra_dejson_decodes_what_it_can(extra, decoded):
    assert Connection(conn_id="c", extra=extra).extra_dejson == decoded


def test_extra_dejson_is_a_copy(deliver):
    connection = deliver("x://db?a=1")
    connection.extra_dejson.pop("a")
    assert connection.extra_dejson == {"a": "1"}


def test_a_connection_is_written_as_json_and_as_a_dict(deliver):
    connection = deliver("x://ada@db?a=1")
    assert connection.as_json() == (
        '{"conn_type": "x", "host": "db", "login": "ada", "schema": "", "extra": {"a": "1"}}'
    )
    assert Connection.from_json(connection.as_json(), conn_id="c") == connection
    assert connection.to_dict()["port"] is None


def test_repr_hides_the_password_and_the_extra(deliver):
    assert "coral" not in repr(deliver("x://ada:coral-reef@db?key=coral"))


@pytest.mark.parametrize("arguments", [{"uri": "a://b://c://d"}, {"uri": "x://db", "host": "db"}])
def test_a_contradictory_connection_is_refused(arguments):
    with pytest.raises(AirflowException):
        Connection(conn_id="c", **arguments)


def test_the_older_class_types_its_extra_and_checks_it():
    assert models.Connection(uri="x://db?a=1&b=x").extra == '{"a": 1, "b": "x"}'
    assert models.Connection("c", extra={"a": 1}).extra == '{"a": 1}'
    with pytest.raises(ValueError, match="JSON"):
        models.Connection("c", extra="not json")


def test_get_hook_finds_the_provider_of_the_type(deliver):
    deliver("postgres://ada%40corp:a%2Fb+c%23@db:5432/sales")
    hook = BaseHook.get_hook("c", hook_params={"database": "other"})
    assert (type(hook).__name__, hook.postgres_conn_id) == ("PostgresHook", "c")
    assert hook.get_uri() == "postgresql+psycopg://ada%40corp:a%2Fb+c%23@db:5432/other"


def test_get_hook_names_an_unknown_type(deliver):
    with pytest.raises(AirflowException, match='Unknown hook type "nosuchtype"'):
        deliver("nosuchtype://db").get_hook()


def test_a_connection_that_is_not_delivered_can_be_tested():
    connection = Connection(conn_id="new", conn_type="sqlite", host=":memory:")
    assert connection.test_connection() == (True, "Connection successfully tested")


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("https://ada:sand-bar@api.test", "https://api.test/items"),
        ("https://api.test/v1", "https://api.test/v1/items"),
        ("https://api.test:8443/v1", "https://api.test:8443/v1/items"),
        ("https://[::1]:8443", "https://[::1]:8443/items"),
        ('{"conn_type": "https", "host": "api.test"}', "https://api.test/items"),
        ("http://api.test:8443/https", "https://api.test:8443/items"),
        ("http://https:%2F%2Fapi.test%2Fv1", "https://api.test/v1/items"),
    ],
)
def test_https_stays_encrypted(deliver, text, url):
    assert deliver(text).get_hook().url_from_endpoint("items") == url


def test_http_hook_takes_auth_and_headers_from_the_connection(deliver):
    deliver("http://ada:sand-bar@api.test?X-Team=blue")
    session = HttpHook(http_conn_id="c").get_conn()
    assert (session.auth.password, session.headers["X-Team"]) == ("sand-bar", "blue")


def test_redis_hook_takes_its_database_from_the_extra(deliver):
    client = deliver('{"conn_type": "redis", "host": "cache", "extra": {"db": 2}}').get_hook()
    assert client.get_conn().connection_pool.connection_kwargs["db"] == 2


def test_sqlite_hook_round_trips_rows_without_a_warning(deliver, caplog):
    hook = deliver("sqlite://Work.db").get_hook()
    hook.run("create table t (a int primary key, b text)")
    hook.insert_rows("t", [(1, "x"), (2, None)], target_fields=["a", "b"])
    hook.insert_rows("t", [(1, "y")], target_fields=["a", "b"], replace=True)
    assert hook.get_records("select * from t order by a") == [(1, "y"), (2, None)]
    assert {record.levelname for record in caplog.records} == {"INFO"}


def test_loggers_are_named_as_on_airflow():
    class NoSuper(BaseHook):
        def __init__(self): ...

    assert SqliteHook().log.name == f"airflow.task.hooks.{SqliteHook.__module__}.SqliteHook"
    assert BaseHook(logger_name="billing").log.name == "airflow.task.hooks.billing"
    assert NoSuper().log.name == f"{__name__}.NoSuper"


def test_what_airflow_exports_beside_the_fields_is_passed_over():
    names = "id conn_id connection_id get_uri is_encrypted is_extra_encrypted team_name"
    exported = json.dumps({"host": "db", **dict.fromkeys(names.split(), 1)})
    assert Connection.from_json(exported, "c") == Connection(conn_id="c", host="db")


def test_repr_shows_each_field_once_and_the_id_first():
    assert repr(Connection(conn_id="c", login="ada", extra="{}")) == (
        "Connection(conn_id='c', conn_type=None, description=None, host=None, schema=None, "
        "login='ada', password=None, port=None, extra='***')"
    )


@pytest.mark.parametrize(
    ("fields", "host", "port"),
    [
        ({"host": "https://api", "schema": "v1", "port": 1}, "https://api", 1),
        ({"host": "api:8443"}, "api:8443", None),
        ({"host": "::1"}, "[::1]", None),
        ({"host": "1:2::3"}, "[1:2::3]", None),
        ({"host": "[::1]", "schema": "/X"}, "[::1]/X", None),
        ({"schema": "v1"}, "/v1", None),
    ],
)
def test_an_https_connection_has_its_path_in_its_host(deliver, fields, host, port):
    connection = deliver(json.dumps({"conn_type": "https", **fields}))
    assert (connection.host, connection.port) == (host, port)


def test_a_test_of_one_connection_leaves_the_others_as_delivered(deliver, monkeypatch):
    deliver("x://delivered")
    hook = SimpleNamespace(test_connection=lambda: Connection.get("c").host)
    monkeypatch.setattr(Connection, "get_hook", lambda self: hook)
    tested = [Connection(conn_id=name, host="tested").test_connection() for name in "acz"]
    assert tested == ["delivered", "tested", "delivered"]
    del hook.test_connection
    assert Connection(conn_id="c").test_connection() == (
        False,
        "Hook SimpleNamespace has no test_connection method",
    )


def test_an_unknown_type_comes_with_advice_and_a_known_one_can_be_awaited(deliver):
    with pytest.raises(AirflowException) as raised:
        deliver("x://").get_hook()
    assert "leoflow.yaml" in raised.value.__notes__[0]
    deliver("sqlite://a.db")
    assert type(asyncio.run(BaseHook.aget_hook("c"))) is SqliteHook
    assert models.Connection.get_connection_from_secrets("c").host == "a.db"
