from airflow._leoflow.refusal import NO_DATABASE, refused_function
from airflow.sdk.types import TaskInstance as TaskInstance
from airflow.sdk.types import TaskInstanceKey as TaskInstanceKey
from airflow.utils.state import TaskInstanceState as TaskInstanceState

clear_task_instances = refused_function("clear_task_instances", NO_DATABASE)
