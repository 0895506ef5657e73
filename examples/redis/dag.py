"""Check that tasks can use the connection `redis_default`. It changes nothing."""

from airflow.sdk import DAG, task


@task
def check_connection() -> dict[str, object]:
    from airflow.providers.redis.hooks.redis import RedisHook

    hook = RedisHook(redis_conn_id="redis_default")
    answered = hook.get_conn().ping()
    return {"host": hook.host, "port": hook.port, "ping": answered}


with DAG("redis_connection_test", schedule=None, tags=["connection-test"]) as dag:
    check_connection()
