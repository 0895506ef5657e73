from airflow._leoflow.refusal import DatabaseModel


class Trigger(DatabaseModel): ...
