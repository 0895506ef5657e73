"""SnowflakeHook and its operators on fakesnow, through Snowflake's own driver."""

import pytest
from airflow.exceptions import AirflowException
from airflow.providers.common.sql.hooks.handlers import fetch_all_handler
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.snowflake.hooks.snowflake import SnowflakeHook
from airflow.providers.snowflake.operators.snowflake import (
    SnowflakeCheckOperator,
    SnowflakeValueCheckOperator,
)
from leoflow_runner import run_operator
from snowflake.connector import ProgrammingError
from sql_suite import ROWS, rows_of


@pytest.fixture
def hook():
    return SnowflakeHook()


@pytest.fixture
def table(hook, unique_name):
    hook.run(f"CREATE TABLE {unique_name} (id INTEGER, name VARCHAR)")
    hook.insert_rows(unique_name, ROWS)
    return unique_name


def test_the_session_is_in_the_connections_database_and_schema(hook):
    assert hook.get_first("SELECT current_database(), current_schema()") == ("ANALYTICS", "PUBLIC")


def test_inserted_rows_read_back_unchanged(hook, table):
    assert rows_of(hook, table) == ROWS


def test_parameters_stay_data(hook, table):
    text = f"x'); DROP TABLE {table}; --"
    hook.run(f"UPDATE {table} SET name = %(name)s WHERE id = 1", parameters={"name": text})
    assert rows_of(hook, table)[0] == (1, text)


def test_a_script_is_split_and_each_query_id_is_kept(hook, table):
    script = f"DELETE FROM {table} WHERE id > 1; SELECT name, 'a;b' AS text FROM {table};"
    rows = hook.run(script, handler=fetch_all_handler, return_dictionaries=True)
    assert rows == [{"NAME": "Ada", "TEXT": "a;b"}]
    assert len(set(hook.query_ids)) == 2


def test_a_missing_table_is_an_error(hook):
    with pytest.raises(ProgrammingError, match="does not exist"):
        hook.get_records("SELECT * FROM no_such_table")


def test_the_sql_operator_runs_a_templated_query(table):
    sql = f"SELECT name, '{{{{ ds }}}}' FROM {table} WHERE id = 1"
    outcome = run_operator(SQLExecuteQueryOperator, conn_id="snowflake_default", sql=sql)
    assert outcome.xcom == [["Ada", "2024-02-29"]]


def test_a_check_fails_only_on_a_false_value(table):
    run_operator(SnowflakeCheckOperator, sql=f"SELECT count(*) FROM {table}")
    with pytest.raises(AirflowException, match="Test failed"):
        run_operator(SnowflakeCheckOperator, sql=f"SELECT count(*) FROM {table} WHERE id > 3")


def test_a_value_check_compares_the_result(table):
    sql = f"SELECT count(name) FROM {table}"
    run_operator(SnowflakeValueCheckOperator, sql=sql, pass_value=2)
    with pytest.raises(AirflowException, match="Test failed"):
        run_operator(SnowflakeValueCheckOperator, sql=sql, pass_value=3)
