"""Check that tasks can use the connection `sqlite_default`. A missing file is created, empty."""

from airflow.sdk import DAG, task


@task
def check_connection() -> dict[str, str]:
    from airflow.providers.sqlite.hooks.sqlite import SqliteHook

    hook = SqliteHook(sqlite_conn_id="sqlite_default")
    # SQLite opens any file, and finds out whether it is a database only on reading it.
    hook.get_first("SELECT count(*) FROM sqlite_master")
    _, _, file = hook.get_first("PRAGMA database_list")
    return {"file": file}


with DAG("sqlite_connection_test", schedule=None, tags=["connection-test"]) as dag:
    check_connection()
