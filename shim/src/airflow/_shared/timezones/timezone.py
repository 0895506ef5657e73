from airflow.sdk.timezone import *  # noqa: F403
