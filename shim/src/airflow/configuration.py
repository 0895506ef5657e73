from airflow.sdk.configuration import AirflowConfigParser as AirflowConfigParser
from airflow.sdk.configuration import conf as conf
from airflow.sdk.exceptions import AirflowConfigException as AirflowConfigException
from airflow.settings import AIRFLOW_HOME as AIRFLOW_HOME
