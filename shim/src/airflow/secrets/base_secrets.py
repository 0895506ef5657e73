from airflow.models.connection import Connection
from airflow.sdk.bases import secrets_backend as sdk


class BaseSecretsBackend(sdk.BaseSecretsBackend):
    """The older base class, which makes the older kind of connection."""

    _connection_class = Connection
