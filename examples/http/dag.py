"""Check that tasks can use the connection `http_default`. It changes nothing."""

from airflow.sdk import DAG, task


@task
def check_connection() -> dict[str, int]:
    from airflow.providers.http.hooks.http import HttpHook

    hook = HttpHook(method="GET", http_conn_id="http_default")
    response = hook.run("/", extra_options={"timeout": 30})
    return {"status": response.status_code}


with DAG("http_connection_test", schedule=None, tags=["connection-test"]) as dag:
    check_connection()
