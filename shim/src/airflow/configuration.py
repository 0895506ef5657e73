from typing import Any

from airflow.sdk.configuration import AirflowConfigParser as AirflowConfigParser
from airflow.sdk.configuration import conf as conf
from airflow.sdk.exceptions import AirflowConfigException as AirflowConfigException
from airflow.settings import AIRFLOW_HOME as AIRFLOW_HOME


def initialize_secrets_backends() -> list[Any]:
    """Return the places that a connection is looked for, in order."""
    from airflow._leoflow import secrets
    from airflow.secrets.environment_variables import EnvironmentVariablesBackend

    return [*filter(None, [secrets.configured()]), EnvironmentVariablesBackend()]
