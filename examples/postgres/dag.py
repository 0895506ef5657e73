"""Check that tasks can use the connection `postgres_default`. It changes nothing."""

from airflow.sdk import DAG, task


@task
def check_connection() -> dict[str, str]:
    from airflow.providers.postgres.hooks.postgres import PostgresHook

    hook = PostgresHook(postgres_conn_id="postgres_default")
    user, database = hook.get_first("SELECT current_user, current_database()")
    return {"user": user, "database": database}


with DAG("postgres_connection_test", schedule=None, tags=["connection-test"]) as dag:
    check_connection()
