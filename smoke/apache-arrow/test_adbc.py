"""AdbcHook on a real Postgres, through Arrow's own driver."""

from urllib.parse import quote

import pytest
from adbc_driver_manager import Error
from airflow.providers.apache.arrow.hooks.adbc import AdbcHook
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.sdk import Connection
from leoflow_runner import run_operator
from sql_suite import ROWS, rows_of


@pytest.fixture
def connect(derive_connection):
    """Return a function that gives the id of an ADBC connection to the Postgres service."""
    postgres = Connection.get("postgres_default")

    def connect(password=postgres.password):
        # The URI that the hook would make holds every extra, which libpq refuses.
        login = f"{postgres.login}:{quote(password, safe='')}"
        uri = f"postgresql://{login}@{postgres.host}:{postgres.port}/{postgres.schema}"
        extra = {"dialect": "postgresql", "db_kwargs": {"uri": uri}}
        return derive_connection("postgres_default", conn_type="adbc", extra=extra)

    return connect


@pytest.fixture
def hook(connect):
    return AdbcHook(connect())


@pytest.fixture
def table(hook, unique_name):
    hook.run(f"CREATE TABLE {unique_name} (id integer PRIMARY KEY, name text)")
    hook.insert_rows(unique_name, ROWS, commit_every=2)
    return unique_name


def test_the_connection_type_resolves_to_a_hook_that_logs_in(connect):
    connection = Connection.get(connect())
    hook = connection.get_hook()
    assert type(hook) is AdbcHook
    assert hook.get_records("SELECT current_user::text") == [(connection.login,)]


def test_a_wrong_password_is_refused(connect):
    with pytest.raises(Error, match="password authentication failed"):
        AdbcHook(connect("wrong")).get_records("SELECT 1")


def test_rows_inserted_in_batches_read_back_unchanged(hook, table):
    assert rows_of(hook, table) == ROWS


def test_parameters_stay_data(hook, table):
    text = f"x'); DROP TABLE {table}; --"
    hook.run(f"UPDATE {table} SET name = %s WHERE id = %s", parameters=(text, 1))
    assert rows_of(hook, table)[0] == (1, text)


def test_a_failed_statement_rolls_back_the_earlier_ones(hook, table):
    with pytest.raises(Error, match="duplicate key"):
        hook.run([f"INSERT INTO {table} VALUES (4, 'a')"] * 2)
    assert rows_of(hook, table) == ROWS


def test_a_query_becomes_an_arrow_table(hook, table):
    with hook.get_conn() as connection, connection.cursor() as cursor:
        cursor.execute(f"SELECT id FROM {table} ORDER BY id")
        column = cursor.fetch_arrow_table()["id"]
    assert (str(column.type), column.to_pylist()) == ("int32", [1, 2, 3])


def test_the_sql_operator_runs_a_templated_query(connect, table):
    sql = f"SELECT name, '{{{{ ds }}}}' FROM {table} WHERE id = 1"
    outcome = run_operator(SQLExecuteQueryOperator, conn_id=connect(), sql=sql)
    assert outcome.xcom == [["Ada", "2024-02-29"]]
