from airflow._leoflow.refusal import DatabaseModel


class HITLDetail(DatabaseModel): ...
