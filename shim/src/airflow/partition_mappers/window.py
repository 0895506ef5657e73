from airflow.sdk.definitions.partition_mappers import Window as Window
