"""Check that tasks can use the connection `mysql_default`. It changes nothing."""

from airflow.sdk import DAG, task


@task
def check_connection() -> dict[str, str]:
    from airflow.providers.mysql.hooks.mysql import MySqlHook

    hook = MySqlHook(mysql_conn_id="mysql_default")
    account, database = hook.get_first("SELECT CURRENT_USER(), DATABASE()")
    return {"user": account.rpartition("@")[0], "database": database}


with DAG("mysql_connection_test", schedule=None, tags=["connection-test"]) as dag:
    check_connection()
