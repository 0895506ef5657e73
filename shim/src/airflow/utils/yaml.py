from airflow.sdk.yaml import __getattr__ as __getattr__
