"""DynamoDB, the Glue catalog, Firehose, Step Functions and CloudWatch Logs on moto."""

import json
import time

import pytest
from airflow.exceptions import AirflowSensorTimeout
from airflow.providers.amazon.aws.hooks.dynamodb import DynamoDBHook
from airflow.providers.amazon.aws.hooks.glue_catalog import GlueCatalogHook
from airflow.providers.amazon.aws.hooks.kinesis import FirehoseHook
from airflow.providers.amazon.aws.hooks.logs import AwsLogsHook
from airflow.providers.amazon.aws.hooks.s3 import S3Hook
from airflow.providers.amazon.aws.hooks.step_function import StepFunctionHook
from airflow.providers.amazon.aws.operators.step_function import StepFunctionStartExecutionOperator
from airflow.providers.amazon.aws.sensors.dynamodb import DynamoDBValueSensor
from airflow.providers.amazon.aws.sensors.glue_catalog_partition import GlueCatalogPartitionSensor
from leoflow_runner import run_operator

MOTO = {"aws_conn_id": "aws_moto"}
ROLE = "arn:aws:iam::123456789012:role/loader"


@pytest.fixture
def dynamodb(unique_name):
    hook = DynamoDBHook(table_name=unique_name, table_keys=["day"], **MOTO)
    hook.conn.create_table(
        TableName=unique_name,
        KeySchema=[{"AttributeName": "day", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "day", "AttributeType": "S"}],
        BillingMode="PAY_PER_REQUEST",
    )
    return hook


@pytest.fixture
def catalog(unique_name):
    """It has the database `unique_name`, with the table `sales` and no partition."""
    hook = GlueCatalogHook(**MOTO)
    hook.conn.create_database(DatabaseInput={"Name": unique_name})
    table = {
        "Name": "sales",
        "PartitionKeys": [{"Name": "ds", "Type": "string"}],
        "StorageDescriptor": {"Location": "s3://lake/sales"},
    }
    hook.conn.create_table(DatabaseName=unique_name, TableInput=table)
    return hook


def test_a_batch_of_items_keeps_the_last_of_each_key(dynamodb, unique_name):
    dynamodb.write_batch_data([{"day": day, "total": n} for n, day in enumerate("aba")])
    items = dynamodb.conn.Table(unique_name).scan()["Items"]
    assert {item["day"]: item["total"] for item in items} == {"a": 2, "b": 1}


def test_the_item_sensor_waits_for_the_days_status(dynamodb, unique_name):
    key = {
        "table_name": unique_name,
        "partition_key_name": "day",
        "partition_key_value": "{{ ds }}",
    }
    arguments = {"attribute_name": "status", "attribute_value": "done", "timeout": 0, **key, **MOTO}
    dynamodb.write_batch_data([{"day": "2024-02-29", "status": "loading"}])
    with pytest.raises(AirflowSensorTimeout):
        run_operator(DynamoDBValueSensor, **arguments)
    dynamodb.write_batch_data([{"day": "2024-02-29", "status": "done"}])
    run_operator(DynamoDBValueSensor, **arguments)


def test_the_catalog_gives_a_tables_location_and_partitions(catalog, unique_name):
    for day in ("2024-02-28", "2024-02-29"):
        catalog.create_partition(unique_name, "sales", {"Values": [day]})
    assert catalog.get_table_location(unique_name, "sales") == "s3://lake/sales"
    assert catalog.get_partitions(unique_name, "sales", "ds > '2024-02-28'") == {("2024-02-29",)}


def test_the_partition_sensor_waits_for_the_days_partition(catalog, unique_name):
    arguments = {"table_name": f"{unique_name}.sales", "timeout": 0, **MOTO}
    catalog.create_partition(unique_name, "sales", {"Values": ["2024-02-28"]})
    with pytest.raises(AirflowSensorTimeout):
        run_operator(GlueCatalogPartitionSensor, **arguments)
    catalog.create_partition(unique_name, "sales", {"Values": ["2024-02-29"]})
    run_operator(GlueCatalogPartitionSensor, **arguments)


def test_streamed_records_land_in_a_bucket(unique_name):
    s3, firehose = S3Hook(**MOTO), FirehoseHook(unique_name, **MOTO)
    s3.create_bucket(unique_name)
    firehose.conn.create_delivery_stream(
        DeliveryStreamName=unique_name,
        ExtendedS3DestinationConfiguration={
            "RoleARN": ROLE,
            "BucketARN": f"arn:aws:s3:::{unique_name}",
        },
    )
    firehose.put_records([{"Data": b"one\n"}, {"Data": b"two\n"}])
    assert [s3.read_key(key, unique_name) for key in s3.list_keys(unique_name)] == ["one\ntwo\n"]


def test_a_state_machine_starts_with_templated_input_and_has_a_link(unique_name):
    hook = StepFunctionHook(**MOTO)
    definition = json.dumps({"StartAt": "Done", "States": {"Done": {"Type": "Succeed"}}})
    machine = hook.conn.create_state_machine(name=unique_name, definition=definition, roleArn=ROLE)
    outcome = run_operator(
        StepFunctionStartExecutionOperator,
        state_machine_arn=machine["stateMachineArn"],
        name="load-{{ ds }}",
        state_machine_input={"day": "{{ ds }}"},
        **MOTO,
    )
    assert json.loads(hook.describe_execution(outcome.result)["input"]) == {"day": "2024-02-29"}
    assert "load-2024-02-29" in outcome.links["State Machine Executions Details"]


def test_a_jobs_log_is_read_from_an_offset(unique_name):
    hook, stream = AwsLogsHook(**MOTO), {"logGroupName": unique_name, "logStreamName": "job"}
    hook.conn.create_log_group(logGroupName=unique_name)
    hook.conn.create_log_stream(**stream)
    now = int(time.time() * 1000)
    events = [{"timestamp": now + n, "message": f"line {n}"} for n in range(3)]
    hook.conn.put_log_events(logEvents=events, **stream)
    found = hook.get_log_events(unique_name, "job", skip=1)
    assert [event["message"] for event in found] == ["line 1", "line 2"]
