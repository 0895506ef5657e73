from airflow._leoflow.refusal import DatabaseModel


class Log(DatabaseModel): ...
