from airflow._leoflow.refusal import DatabaseModel


class DagBundleModel(DatabaseModel): ...
