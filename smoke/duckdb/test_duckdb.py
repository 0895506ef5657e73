"""DuckDBHook and its operator on a real database file."""

import duckdb
import pytest
from airflow.providers.duckdb.hooks.duckdb import DuckDBHook
from airflow.providers.duckdb.operators.duckdb import DuckDBExecuteQueryOperator
from airflow.sdk import Connection
from leoflow_runner import run_operator
from sql_suite import ROWS, rows_of


@pytest.fixture
def conn_id(derive_connection, tmp_path):
    """Of a file of this test's own, since only one process at a time can open one."""
    return derive_connection("duckdb_default", host=str(tmp_path / "sales.duckdb"))


@pytest.fixture
def hook(conn_id):
    return DuckDBHook(duckdb_conn_id=conn_id)


@pytest.fixture
def table(hook, unique_name):
    hook.run(f"CREATE TABLE {unique_name} (id INTEGER PRIMARY KEY, name VARCHAR)")
    hook.insert_rows(unique_name, ROWS)
    return unique_name


def test_inserted_rows_outlast_the_connection(conn_id, table):
    assert rows_of(DuckDBHook(duckdb_conn_id=conn_id), table) == ROWS


def test_the_connection_type_resolves_to_a_hook_with_the_extras_settings():
    hook = Connection.get("duckdb_default").get_hook()
    assert type(hook) is DuckDBHook
    assert hook.get_first("SELECT current_database(), current_setting('threads')") == ("smoke", 1)


def test_parameters_stay_data(hook, table):
    text = f"x'); DROP TABLE {table}; --"
    hook.run(f"UPDATE {table} SET name = ? WHERE id = 1", parameters=[text])
    assert rows_of(hook, table)[0] == (1, text)


def test_a_read_only_hook_cannot_write(conn_id, table):
    reader = DuckDBHook(duckdb_conn_id=conn_id, read_only=True)
    assert rows_of(reader, table) == ROWS
    with pytest.raises(duckdb.Error, match="read-only"):
        reader.run(f"DELETE FROM {table}")


def test_with_no_connection_the_database_is_in_memory(monkeypatch):
    monkeypatch.delenv("AIRFLOW_CONN_DUCKDB_DEFAULT")
    assert DuckDBHook().get_first("SELECT current_database()") == ("memory",)


def test_the_operator_sums_the_days_csv_file(conn_id, tmp_path):
    (tmp_path / "2024-02-29.csv").write_text("city,total\nOslo,10\nLima,20\nOslo,30\n")
    outcome = run_operator(
        DuckDBExecuteQueryOperator,
        conn_id=conn_id,
        sql="SELECT city, sum(total) FROM read_csv(?) GROUP BY city ORDER BY city",
        parameters=[str(tmp_path / "{{ ds }}.csv")],
    )
    assert outcome.xcom == [["Lima", 20], ["Oslo", 40]]


def test_the_operator_exports_a_table_as_parquet(conn_id, hook, table, tmp_path):
    run_operator(
        DuckDBExecuteQueryOperator,
        conn_id=conn_id,
        sql=f"COPY {table} TO '{tmp_path}/{{{{ ds }}}}.parquet'",
    )
    assert rows_of(hook, f"'{tmp_path}/2024-02-29.parquet'") == ROWS


def test_a_broken_constraint_fails_the_task(conn_id, table):
    with pytest.raises(duckdb.ConstraintException):
        run_operator(
            DuckDBExecuteQueryOperator,
            conn_id=conn_id,
            sql=f"INSERT INTO {table} VALUES (1, 'again')",
        )
