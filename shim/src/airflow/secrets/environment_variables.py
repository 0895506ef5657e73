import os

from airflow._leoflow.environment import CONN_ENV_PREFIX as CONN_ENV_PREFIX
from airflow._leoflow.environment import VAR_ENV_PREFIX as VAR_ENV_PREFIX
from airflow.secrets.base_secrets import BaseSecretsBackend


class EnvironmentVariablesBackend(BaseSecretsBackend):
    def get_conn_value(self, conn_id: str, team_name: str | None = None) -> str | None:
        return os.environ.get(CONN_ENV_PREFIX + conn_id.upper())

    def get_variable(self, key: str, team_name: str | None = None) -> str | None:
        return os.environ.get(VAR_ENV_PREFIX + key.upper())
