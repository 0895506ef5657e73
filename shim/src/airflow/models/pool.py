from airflow._leoflow.refusal import DatabaseModel


class Pool(DatabaseModel):
    DEFAULT_POOL_NAME = "default_pool"
