from airflow.sdk.io import Properties as Properties
from airflow.sdk.io import attach as attach
from airflow.sdk.io import get_fs as get_fs
from airflow.sdk.io import has_fs as has_fs
