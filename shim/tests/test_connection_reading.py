"""What get_connection makes of the text in AIRFLOW_CONN_*."""

import asyncio
import json
import random
import traceback

import pytest
from airflow.exceptions import AirflowException, AirflowNotFoundException
from airflow.sdk import BaseHook, Connection

from leoflow_compat.wire import render

FIELDS = ("conn_type", "host", "login", "password", "port", "schema", "extra")


def fields(connection):
    return tuple(getattr(connection, name) for name in FIELDS)


@pytest.mark.parametrize(
    ("uri", "expected"),
    [
        ("postgresql://ada@db/sales", ("postgres", "db", "ada", None, None, "sales", None)),
        ("postgresql+psycopg2://db", ("postgresql+psycopg2", "db", None, None, None, "", None)),
        ("x://a%40b:a%3Ac%2F%23%3F%25%20@db", ("x", "db", "a@b", "a:c/#?% ", None, "", None)),
        ("x://ada:one@two@db", ("x", "db", "ada", "one@two", None, "", None)),
        ("x://ada:@db", ("x", "db", "ada", "", None, "", None)),
        ("redis://:one+two@cache:6379/2", ("redis", "cache", "", "one+two", 6379, "2", None)),
        ("my-type://?a=b", ("my_type", "", None, None, None, "", '{"a": "b"}')),
        ("aws://", ("aws", "", None, None, None, "", None)),
        ("http://https://a:b@api:8443/v1", ("http", "https://api", "a", "b", 8443, "v1", None)),
        ("http://https%3A%2F%2Fapi%2Fv1", ("http", "https://api/v1", None, None, None, "", None)),
        ("x://DB.Example/Sales", ("x", "db.example", None, None, None, "Sales", None)),
        ("x://%2Fvar%2Frun%2FPg/sales", ("x", "/var/run/Pg", None, None, None, "sales", None)),
        ("x://[2001:db8::5]:5432", ("x", "2001:db8::5", None, None, 5432, "", None)),
        ("sqlite:///srv/app.db", ("sqlite", "", None, None, None, "srv/app.db", None)),
        ("x://db/?p=http://proxy", ("x", "", None, None, None, "b/", '{"p": "http://proxy"}')),
        ("smtp://mail:587?from=a@b", ("smtp", "mail", None, None, 587, "", '{"from": "a@b"}')),
    ],
)
def test_a_uri_reads_as_on_airflow(deliver, uri, expected):
    assert fields(deliver(uri)) == expected


@pytest.mark.parametrize(
    ("query", "extra"),
    [
        ("n=3&tag=a&tag=b&blank=&s=x+y%2Bz", '{"n": "3", "tag": "b", "blank": "", "s": "x y+z"}'),
        ("__extra__=%7B%22a%22%3A+%5B1%2C+true%5D%7D&dropped=1", '{"a": [1, true]}'),
        ("__extra__=plain+words", "plain words"),
    ],
)
def test_the_query_becomes_the_extra(deliver, query, extra):
    assert deliver(f"generic://db?{query}").extra == extra


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (
            {"conn_type": "postgresql", "host": "DB", "port": "6432", "extra": '{"a":1}'},
            ("postgres", "DB", None, None, 6432, None, '{"a":1}'),
        ),
        (
            {"password": "a@b/c%40+", "extra": {"n": 3}},
            (None, None, None, "a@b/c%40+", None, None, '{"n": 3}'),
        ),
        ({"conn_type": "my-type", "extra": {}}, ("my_type", None, None, None, None, None, None)),
        ({"uri": "x://ada:pw@db:1/sales"}, ("x", "db", "ada", "pw", 1, "sales", None)),
        (
            {"id": 4, "conn_id": "other", "conn_type": "x", "host": "db", "is_encrypted": True},
            ("x", "db", None, None, None, None, None),
        ),
    ],
)
def test_json_is_read(deliver, document, expected):
    assert fields(deliver(json.dumps(document))) == expected


@pytest.mark.parametrize("text", ["x://db/sales", '{\n "host": "db",\n "schema": "sales"\n}'])
def test_a_bom_and_line_ends_change_nothing(deliver, text):
    saved = "\ufeff " + f"{text}\n".replace("\n", "\r\n")
    assert deliver(saved) == deliver(text)


@pytest.mark.parametrize("port", [None, 27017])
@pytest.mark.parametrize(
    ("conn_type", "host"),
    [
        ("http", "https://api.example.test"),
        ("http", "https://API.example.test:8443/V1"),
        ("http", "api.example.test:8080/V1"),
        ("jdbc", "jdbc:postgresql://db.example.test:5432/sales"),
        ("jdbc", "jdbc:oracle:thin:@db.example.test:1521:ORCL"),
        ("mongo", "a.example.test:27017,b.example.test:27017"),
        ("postgres", "2001:db8::5"),
        ("postgres", "/var/run/Pg"),
        ("postgres", "/cloudsql/my-project:europe-west1:sales"),
        ("docker", "unix:/var/run/docker.sock"),
        ("mssql", "tcp:db.example.test,1433"),
        ("kafka", "a.example.test:2181,b.example.test:2181/chroot"),
        ("spark_sql", "db.example.test"),
        ("google_cloud_platform", ""),
        ("sqlite", "App.db"),
        ("sqlite", ":memory:"),
        ("sqlite", "C:\\data\\App.db"),
    ],
)
def test_a_host_from_leoflow_reads_as_typed(deliver, conn_type, host, port):
    connection = deliver(render(conn_type=conn_type, host=host, port=port))
    assert (connection.conn_type, connection.host, connection.port) == (conn_type, host, port)


@pytest.mark.parametrize("text", ["spark-sql://db", "spark_sql://db"])
def test_a_type_is_read_as_new_and_old_agents_write_it(deliver, text):
    assert render(conn_type="spark_sql", host="db") == "spark-sql://db"
    assert deliver(text).conn_type == "spark_sql"


@pytest.mark.parametrize("url", ["jdbc:mysql://db:3307", "jdbc:oracle:thin:@db:1522"])
def test_a_jdbc_url_keeps_the_port_that_ends_it(deliver, url):
    assert deliver(render(conn_type="jdbc", host=url)).host == url


@pytest.mark.parametrize("value", ["1e999", "NaN", "[1]", "[" * 5000], ids=lambda text: text[:5])
def test_any_json_that_is_no_port_names_the_variable(deliver, value):
    with pytest.raises(AirflowException, match="AIRFLOW_CONN_C cannot be read"):
        deliver(f'{{"port": {value}}}')


def test_any_connection_from_leoflow_reads_as_typed(deliver):
    rng = random.Random(1)
    pieces = [*"aZ09 !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\t\néß語🙂", "://", "%2F", "__extra__="]

    def text():
        return "".join(rng.choices(pieces, k=rng.randrange(9)))

    for _ in range(1000):
        typed = {
            "conn_type": rng.choice(["postgres", "http", "spark_sql", "s3"]),
            "host": rng.choice(["", "db-1.example", "10.0.0.5", "/run/Pg", f"https://H/{text()}x"]),
            "login": text(),
            "password": text(),
            "port": rng.choice([None, rng.randrange(65536)]),
            "schema": text().lstrip("/"),
            "extra": rng.choice(["", json.dumps({text(): [text(), 1, None]})]),
        }
        if not typed["login"] and not typed["password"]:
            # With no login, host:1/a@b cannot be told from a password with a raw slash.
            typed["schema"] = typed["schema"].replace("@", "")
        read = dict(zip(FIELDS, fields(deliver(render(**typed))), strict=True))
        assert {name: value or None for name, value in read.items()} == {
            name: value or None for name, value in typed.items()
        }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("postgres://ada:{}@2001:db8::5:5432/sales", "brackets"),
        ("postgres://ada:{}/seven@db/sales", "Percent-encode"),
        ("postgres://ada:12345#{}@db/sales", "Percent-encode"),
        ("postgres://ada:12345/{}@db/sales", "Percent-encode"),
        ("postgres://ada:12345?{}@db/sales", "Percent-encode"),
        ("azure://app-id:{}?tenantId=t1", "port"),
        ("postgres://ada:{}@db:99999/sales", "port"),
        ("aws://ada:{}@?endpoint_url=http://storage", "percent-encode"),
        ("{}", "neither"),
        ("ada:{}", "neither"),
        ('{{"conn_type": "postgres", "password": "{}",', "line 1"),
        ('{{"password": "{}", "port": "abc"}}', "port"),
        ('{{"passwrod": "{}"}}', "passwrod"),
        ('{{"password": ["{}"]}}', "password must be a text"),
    ],
)
def test_an_unreadable_value_names_its_variable_and_shows_no_secret(deliver, text, cause):
    secret = "kelp" + "forest"
    with pytest.raises(AirflowException, match=f"AIRFLOW_CONN_C.*{cause}") as caught:
        deliver(text.format(secret))
    assert not isinstance(caught.value, AirflowNotFoundException)
    assert caught.value.__context__ is None
    assert secret not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("variable", "text", "conn_id"),
    [
        ("AIRFLOW_CONN_C", "", "c"),
        ("AIRFLOW_CONN_c", "x://db", "c"),
        ("AIRFLOW_CONN_SALES_DB", "x://db", "sales-db"),
        ("AIRFLOW_CONN_NONE", "x://db", None),
    ],
)
def test_a_missing_connection_is_not_found(monkeypatch, variable, text, conn_id):
    monkeypatch.setenv(variable, text)
    with pytest.raises(AirflowNotFoundException, match=f"^The conn_id `{conn_id}` isn't defined$"):
        BaseHook.get_connection(conn_id)
    with pytest.raises(AirflowNotFoundException):
        asyncio.run(Connection.async_get(conn_id))


def test_connections_are_read_afresh(deliver):
    deliver("x://ada@db").login = "changed"
    assert asyncio.run(BaseHook.aget_connection("c")).login == "ada"
    assert deliver("x://other").host == "other"


@pytest.mark.parametrize(
    ("uri", "host", "port"),
    [
        ("x://A,B:1", "a,b", 1),
        ("x://A:1,B", "A:1,B", None),
        ("x://A:1,B:2,C:3:4", "A:1,B:2,C:3", 4),
        ("x://::1", "::1", None),
        ("x://FE80::A", "fe80::a", None),
        ("x://1:2:3:4:5:6:7:8:9", "1:2:3:4:5:6:7:8", 9),
        ("x://DB:65535", "db", 65535),
        ("zz://DB:", "db", None),
        ("sqlite://DB:1", "DB", 1),
    ],
)
def test_a_host_is_told_from_its_port(deliver, uri, host, port):
    connection = deliver(uri)
    assert (connection.host, connection.port) == (host, port)


@pytest.mark.parametrize(
    ("uri", "cause"),
    [
        ("x://a_b://h", "its protocol is malformed.$"),
        ("x://a://h?u=b://c", "the extra '://'.$"),
        ("x://h:1?u=b://c", "the extra '://'.$"),
        ("x://h?a@b=c", "an @ after the end of its host"),
        ("x://a:b:c", "more colons"),
        ("x://h:65536", "65535. Percent-encode.*JSON.$"),
    ],
)
def test_a_malformed_uri_is_told_what_is_wrong(deliver, uri, cause):
    with pytest.raises(AirflowException, match=cause):
        deliver(uri)
