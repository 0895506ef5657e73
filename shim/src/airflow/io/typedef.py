from airflow.sdk.io.typedef import Properties as Properties
