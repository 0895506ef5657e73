"""Operators that find their hooks by connection type, between a real Postgres and SQLite."""

import pytest
from airflow.providers.common.sql.hooks.handlers import fetch_one_handler
from airflow.providers.common.sql.hooks.sql import DbApiHook
from airflow.providers.common.sql.operators.generic_transfer import GenericTransfer
from airflow.providers.common.sql.operators.sql import (
    SQLExecuteQueryOperator,
    SQLInsertRowsOperator,
)
from airflow.sdk import Connection
from leoflow_runner import run_operator
from sql_suite import ROWS, rows_of


def hook_with_table(conn_id, table) -> DbApiHook:
    hook = Connection.get(conn_id).get_hook()
    hook.run(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, name VARCHAR(80))")
    return hook


@pytest.fixture
def postgres(unique_name):
    hook = hook_with_table("postgres_default", unique_name)
    hook.insert_rows(unique_name, ROWS)
    return hook


@pytest.fixture
def sqlite(unique_name):
    return hook_with_table("sqlite_default", unique_name)


def transfer(table, **arguments):
    ends = {"source_conn_id": "postgres_default", "destination_conn_id": "sqlite_default"}
    run_operator(GenericTransfer, destination_table=table, **ends, **arguments)


def test_a_templated_query_is_copied_to_another_database(postgres, sqlite, unique_name):
    transfer(unique_name, sql="SELECT * FROM {{ params.table }}", params={"table": unique_name})
    assert rows_of(sqlite, unique_name) == ROWS


def test_a_transfer_can_empty_its_destination_first(postgres, sqlite, unique_name):
    sqlite.insert_rows(unique_name, [(1, "stale"), (9, "stale")])
    sql = f"SELECT * FROM {unique_name}"
    transfer(unique_name, sql=sql, preoperator=f"DELETE FROM {unique_name}")
    assert rows_of(sqlite, unique_name) == ROWS


def test_a_transfer_can_upsert(postgres, sqlite, unique_name):
    sqlite.insert_rows(unique_name, [(1, "stale"), (9, "kept")])
    transfer(unique_name, sql=f"SELECT * FROM {unique_name}", insert_args={"replace": True})
    assert rows_of(sqlite, unique_name) == [*ROWS, (9, "kept")]


def test_rows_are_inserted_between_the_statements_around_them(postgres, unique_name):
    run_operator(
        SQLInsertRowsOperator,
        conn_id="postgres_default",
        table_name=unique_name,
        columns=["name", "id"],
        rows=[("grace", 7)],
        preoperator=f"DELETE FROM {unique_name}",
        postoperator=f"UPDATE {unique_name} SET name = upper(name)",
    )
    assert rows_of(postgres, unique_name) == [(7, "GRACE")]


def test_a_handler_shapes_a_querys_result(postgres, unique_name):
    outcome = run_operator(
        SQLExecuteQueryOperator,
        conn_id="postgres_default",
        sql=f"SELECT count(*), count(name) FROM {unique_name}",
        handler=fetch_one_handler,
    )
    assert outcome.xcom == [3, 2]
