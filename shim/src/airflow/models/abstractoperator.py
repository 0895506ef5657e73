from airflow.sdk.definitions._internal.abstractoperator import DEFAULT_OWNER as DEFAULT_OWNER
from airflow.sdk.definitions._internal.abstractoperator import DEFAULT_QUEUE as DEFAULT_QUEUE
from airflow.sdk.definitions._internal.abstractoperator import (
    DEFAULT_TASK_EXECUTION_TIMEOUT as DEFAULT_TASK_EXECUTION_TIMEOUT,
)
from airflow.sdk.definitions._internal.abstractoperator import AbstractOperator as AbstractOperator
from airflow.sdk.definitions._internal.abstractoperator import (
    TaskStateChangeCallback as TaskStateChangeCallback,
)
