from airflow._leoflow.refusal import DatabaseModel


class ExecuteCallback(DatabaseModel): ...


class ExecuteTask(DatabaseModel): ...
