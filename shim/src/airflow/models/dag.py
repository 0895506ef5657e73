from airflow._leoflow.refusal import DatabaseModel
from airflow.exceptions import AirflowException as AirflowException
from airflow.models.taskinstance import clear_task_instances as clear_task_instances
from airflow.sdk.definitions.dag import DAG as DAG


class DagModel(DatabaseModel): ...
