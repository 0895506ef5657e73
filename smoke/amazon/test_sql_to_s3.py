"""A transfer from a real Postgres to S3, whose source hook is found by its connection's type."""

import csv
import io
import json

import pytest
from airflow.providers.amazon.aws.transfers.sql_to_s3 import SqlToS3Operator
from airflow.providers.postgres.hooks.postgres import PostgresHook
from leoflow_runner import run_operator


@pytest.fixture
def table(unique_name):
    postgres = PostgresHook()
    postgres.run(f"CREATE TABLE {unique_name} (id int, city text)")
    postgres.insert_rows(unique_name, [(1, "São Paulo"), (2, 'a "quoted", name'), (3, "Oslo")])
    yield unique_name
    postgres.run(f"DROP TABLE {unique_name}")


def transfer(**arguments):
    run_operator(SqlToS3Operator, sql_conn_id="postgres_default", **arguments)


def test_a_templated_query_lands_in_s3_as_csv(s3, bucket, table):
    transfer(
        query="SELECT id, city FROM {{ params.table }} ORDER BY id",
        s3_bucket=bucket,
        s3_key="exports/{{ ds }}.csv",
        pd_kwargs={"index": False},
        params={"table": table},
    )
    rows = list(csv.reader(io.StringIO(s3.read_key("exports/2024-02-29.csv", bucket))))
    assert rows == [["id", "city"], ["1", "São Paulo"], ["2", 'a "quoted", name'], ["3", "Oslo"]]


def test_a_query_with_parameters_lands_in_s3_as_json(s3, bucket, table):
    transfer(
        query=f"SELECT id, city FROM {table} WHERE id > %(after)s",
        parameters={"after": 2},
        s3_bucket=bucket,
        s3_key="cities.json",
        file_format="json",
        pd_kwargs={"orient": "records"},
    )
    assert json.loads(s3.read_key("cities.json", bucket)) == [{"id": 3, "city": "Oslo"}]
