"""RedisHook against a real server."""

import pytest
import redis
from airflow.exceptions import AirflowNotFoundException, AirflowSensorTimeout
from airflow.providers.redis.hooks.redis import RedisHook
from airflow.providers.redis.operators.redis_publish import RedisPublishOperator
from airflow.providers.redis.sensors.redis_key import RedisKeySensor
from airflow.sdk import Connection
from example_dag import run_example
from leoflow_runner import run_operator


@pytest.fixture
def client():
    with RedisHook().get_conn() as client:
        yield client


@pytest.fixture
def key(namespace, unique_name):
    """A key or channel name under the only prefix that this cell's user may touch."""
    return f"{namespace}:{unique_name}"


@pytest.fixture
def next_message(client, key):
    with client.pubsub() as subscriber:
        subscriber.subscribe(key)
        assert subscriber.get_message(timeout=None)["type"] == "subscribe"
        yield lambda: subscriber.get_message(timeout=None)["data"]


def test_password_full_of_punctuation_logs_in(delivered_password):
    hook = RedisHook()
    assert hook.get_conn().ping() is True
    assert hook.password == delivered_password("redis_default")


def test_login_is_the_acl_user(client):
    assert client.acl_whoami() == Connection.get("redis_default").login


@pytest.mark.parametrize("field", ["login", "password"])
def test_wrong_credentials_are_refused(derive_connection, field):
    client = RedisHook(derive_connection("redis_default", **{field: "not-the-one"})).get_conn()
    # A single attempt: by default the client repeats a failed login, for seconds.
    client.set_retry(redis.retry.Retry(redis.backoff.NoBackoff(), 0))
    with pytest.raises(redis.AuthenticationError):
        client.ping()


def test_unknown_connection_is_named_in_the_error():
    with pytest.raises(AirflowNotFoundException, match="no_such_connection"):
        RedisHook("no_such_connection").get_conn()


def test_connection_finds_its_hook_by_type():
    hook = Connection.get("redis_default").get_hook()
    assert type(hook) is RedisHook
    assert hook.get_conn().ping() is True


def test_hook_keeps_one_client():
    hook = RedisHook()
    assert hook.get_conn() is hook.get_conn()


def test_values_come_back_as_bytes(client, key):
    client.mset({f"{key}:text": "Zoë 🦁", f"{key}:bytes": b"\x00\xff", f"{key}:number": 7})
    values = client.mget(f"{key}:{name}" for name in ("text", "bytes", "number", "missing"))
    assert values == ["Zoë 🦁".encode(), b"\x00\xff", b"7", None]


@pytest.mark.parametrize("index", [3, "3"], ids=["number", "text"])
def test_db_in_extra_selects_the_database(derive_connection, key, index):
    chosen = RedisHook(derive_connection("redis_default", extra={"db": index})).get_conn()
    other = RedisHook(derive_connection("redis_default", extra={"db": 4})).get_conn()
    chosen.set(key, "here")
    assert chosen.client_info()["db"] == 3
    assert (chosen.get(key), other.get(key)) == (b"here", None)


def test_lock_key_is_taken_once_and_expires(client, key):
    assert client.set(key, "first", nx=True, ex=600) is True
    assert client.set(key, "second", nx=True) is None
    assert 0 < client.ttl(key) <= 600


def test_hash_holds_a_record(client, key):
    client.hset(key, mapping={"name": "Ada", "runs": 1})
    client.hincrby(key, "runs", 2)
    assert client.hgetall(key) == {b"name": b"Ada", b"runs": b"3"}


def test_pipeline_returns_each_result(client, key):
    assert client.pipeline().rpush(key, "a", "b").lpop(key).llen(key).execute() == [2, b"a", 1]


def test_transaction_aborts_when_a_watched_key_changes(client, key):
    with client.pipeline() as transaction:
        transaction.watch(key)
        RedisHook().get_conn().set(key, "theirs")
        transaction.multi()
        transaction.set(key, "ours")
        with pytest.raises(redis.WatchError):
            transaction.execute()
    assert client.get(key) == b"theirs"


def test_servers_error_passes_through(client, key):
    client.set(key, "text")
    with pytest.raises(redis.ResponseError, match="WRONGTYPE"):
        client.lpush(key, "item")


def test_subscriber_gets_a_published_message(key, next_message):
    assert RedisHook().get_conn().publish(key, "loaded") == 1
    assert next_message() == b"loaded"


def test_subscriber_gets_the_operators_rendered_message(key, next_message):
    run_operator(RedisPublishOperator, channel=key, message="loaded {{ ds }}")
    assert next_message() == b"loaded 2024-02-29"


def test_example_dag_reports_the_server():
    connection = Connection.get("redis_default")
    expected = {"host": connection.host, "port": connection.port, "ping": True}
    assert run_example("redis") == {"check_connection": expected}


def test_the_sensor_waits_for_the_days_key(client, key):
    arguments = {"key": key + ":{{ ds }}", "redis_conn_id": "redis_default"}
    with pytest.raises(AirflowSensorTimeout):
        run_operator(RedisKeySensor, timeout=0, **arguments)
    client.set(f"{key}:2024-02-29", "ready", ex=60)
    assert run_operator(RedisKeySensor, timeout=0, mode="reschedule", **arguments).reschedules == 0
