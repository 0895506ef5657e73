from airflow._leoflow.refusal import DatabaseModel


class DagVersion(DatabaseModel): ...
