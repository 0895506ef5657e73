"""MongoHook against mongod with authentication on."""

from datetime import datetime

import pytest
from airflow.exceptions import AirflowConfigException, AirflowSensorTimeout
from airflow.providers.mongo.hooks.mongo import MongoHook
from airflow.providers.mongo.sensors.mongo import MongoSensor
from airflow.sdk import Connection
from leoflow_runner import run_operator
from pymongo.errors import DuplicateKeyError, OperationFailure


@pytest.fixture(scope="module")
def mongo():
    with MongoHook() as hook:
        yield hook


@pytest.fixture
def orders(mongo, unique_name):
    rows = [(1, "Oslo", 10), (2, "Lima", 20), (3, "Oslo", 30)]
    mongo.insert_many(unique_name, [{"_id": n, "city": city, "total": t} for n, city, t in rows])
    yield unique_name
    mongo.get_collection(unique_name).drop()


def totals(mongo, collection):
    return {order["_id"]: order["total"] for order in mongo.find(collection, {})}


def test_a_document_keeps_its_types(mongo, orders):
    document = {"_id": 4, "city": "São Paulo", "at": datetime(2024, 3, 1), "raw": [b"\0", None]}
    mongo.insert_one(orders, document)
    assert mongo.find(orders, {"_id": 4}, find_one=True) == document


def test_find_filters_projects_and_sorts(mongo, orders):
    found = mongo.find(orders, {"city": "Oslo"}, projection={"_id": 1}, sort=[("total", -1)])
    assert list(found) == [{"_id": 3}, {"_id": 1}]


def test_updating_and_deleting_touch_only_what_matches(mongo, orders):
    mongo.update_many(orders, {"city": "Oslo"}, {"$inc": {"total": 1}})
    mongo.delete_one(orders, {"_id": 3})
    assert totals(mongo, orders) == {1: 11, 2: 20}


def test_an_upsert_replaces_or_inserts(mongo, orders):
    mongo.replace_many(orders, [{"_id": 1, "total": 0}, {"_id": 4, "total": 40}], upsert=True)
    assert totals(mongo, orders) == {1: 0, 2: 20, 3: 30, 4: 40}


def test_an_aggregation_runs_on_the_server(mongo, orders):
    pipeline = [{"$group": {"_id": "$city", "sum": {"$sum": "$total"}}}, {"$sort": {"sum": 1}}]
    sums = list(mongo.aggregate(orders, pipeline))
    assert sums == [{"_id": "Lima", "sum": 20}, {"_id": "Oslo", "sum": 40}]


def test_a_duplicate_id_raises_the_drivers_error(mongo, orders):
    with pytest.raises(DuplicateKeyError):
        mongo.insert_one(orders, {"_id": 1})


def test_extras_become_client_options(orders, derive_connection):
    with MongoHook(derive_connection("mongo_default", extra={"tz_aware": True})) as hook:
        hook.insert_one(orders, {"_id": 4, "at": datetime(2024, 3, 1)})
        stored = hook.find(orders, {"_id": 4}, find_one=True)["at"]
    assert stored.isoformat() == "2024-03-01T00:00:00+00:00"


def test_a_connection_of_another_type_is_refused(derive_connection):
    with pytest.raises(AirflowConfigException, match="must be 'mongo'"):
        MongoHook(derive_connection("mongo_default", conn_type="mongodb"))


def test_the_connection_type_resolves_to_the_hook(orders):
    with Connection.get("mongo_default").get_hook() as hook:
        assert sorted(hook.distinct(orders, "city")) == ["Lima", "Oslo"]


def test_a_wrong_password_is_refused(orders, derive_connection):
    hook = MongoHook(derive_connection("mongo_default", password="wrong"))
    with hook, pytest.raises(OperationFailure, match="Authentication failed"):
        hook.find(orders, {}, find_one=True)


def test_the_sensor_waits_for_the_days_document(mongo, orders):
    arguments = {"collection": orders, "query": {"day": "{{ ds }}"}}
    with pytest.raises(AirflowSensorTimeout):
        run_operator(MongoSensor, timeout=0, **arguments)
    mongo.insert_one(orders, {"day": "2024-02-29"})
    assert run_operator(MongoSensor, timeout=0, mode="reschedule", **arguments).reschedules == 0
