"""OdbcHook on a real Postgres, through unixODBC and psqlODBC."""

import pyodbc
import pytest
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.odbc.hooks.odbc import OdbcHook
from airflow.sdk import Connection
from leoflow_runner import run_operator
from sql_suite import ROWS, rows_of


@pytest.fixture
def hook():
    return OdbcHook()


@pytest.fixture
def table(hook, unique_name):
    hook.run(f"CREATE TABLE {unique_name} (id integer PRIMARY KEY, name varchar(80))")
    hook.insert_rows(unique_name, ROWS)
    return unique_name


def test_the_connection_type_resolves_to_a_hook_that_logs_in():
    hook = Connection.get("odbc_default").get_hook()
    assert type(hook) is OdbcHook
    assert hook.get_first("SELECT current_user") == ("leoflow",)


def test_a_wrong_password_is_refused(derive_connection):
    with pytest.raises(pyodbc.Error, match="password authentication failed"):
        OdbcHook(derive_connection("odbc_default", password="wrong")).get_first("SELECT 1")


def test_inserted_rows_read_back_with_their_columns_names(hook, table):
    rows = rows_of(hook, table)
    assert rows == ROWS
    assert rows[1].name == "Zoë 東京"


def test_parameters_stay_data(hook, table):
    text = f"x'); DROP TABLE {table}; --"
    hook.run(f"UPDATE {table} SET name = ? WHERE id = ?", parameters=(text, 1))
    assert rows_of(hook, table)[0] == (1, text)


@pytest.mark.parametrize(("autocommit", "kept"), [(False, []), (True, [(4, "a")])])
def test_only_autocommit_keeps_the_statements_before_a_failure(hook, table, autocommit, kept):
    with pytest.raises(pyodbc.IntegrityError):
        hook.run([f"INSERT INTO {table} VALUES (4, 'a')"] * 2, autocommit=autocommit)
    assert rows_of(hook, table) == ROWS + kept


def test_an_extra_reaches_the_driver(derive_connection):
    conn_id = derive_connection("odbc_default", extra={"pqopt": "{application_name=nightly}"})
    assert OdbcHook(conn_id).get_first("SHOW application_name") == ("nightly",)


def test_without_the_setting_the_driver_must_come_from_the_dag(hook, monkeypatch):
    driver = hook.driver
    monkeypatch.delenv("AIRFLOW__PROVIDERS_ODBC__ALLOW_DRIVER_IN_EXTRA")
    with pytest.raises(pyodbc.InterfaceError, match="Data source name not found"):
        OdbcHook().get_first("SELECT 1")
    assert OdbcHook(driver=driver).get_first("SELECT 1") == (1,)


def test_the_sql_operator_runs_a_templated_query(table):
    sql = f"SELECT name, '{{{{ ds }}}}' FROM {table} WHERE id = 1"
    outcome = run_operator(SQLExecuteQueryOperator, conn_id="odbc_default", sql=sql)
    assert outcome.xcom == [["Ada", "2024-02-29"]]
