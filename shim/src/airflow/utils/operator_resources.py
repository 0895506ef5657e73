from airflow.sdk.definitions.operator_resources import Resource as Resource
from airflow.sdk.definitions.operator_resources import Resources as Resources
