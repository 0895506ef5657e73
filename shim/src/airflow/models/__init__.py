"""The older home of the DAG classes. Airflow's database models are here by name only."""

from airflow._leoflow.lazy import lazy_exports

__getattr__ = lazy_exports(
    __name__,
    {
        "airflow.models.base": "ID_LEN",
        "airflow.models.connection": "Connection",
        "airflow.models.dag": "DagModel",
        "airflow.dag_processing.dagbag": "DagBag",
        "airflow.models.dagrun": "DagRun",
        "airflow.models.pool": "Pool",
        "airflow.models.taskinstance": "TaskInstance clear_task_instances",
        "airflow.models.taskreschedule": "TaskReschedule",
        "airflow.models.trigger": "Trigger",
        "airflow.models.variable": "Variable",
        "airflow.sdk": "DAG BaseOperator BaseOperatorLink BaseXCom Param SkipMixin",
        "airflow.sdk.definitions.mappedoperator": "MappedOperator",
        "airflow.sdk.execution_time.xcom": "XCom",
    },
)
