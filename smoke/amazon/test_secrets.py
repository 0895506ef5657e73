"""Secrets Manager and Parameter Store on moto, as hooks and as secrets backends."""

import json

import pytest
from airflow.providers.amazon.aws.hooks.secrets_manager import SecretsManagerHook
from airflow.providers.amazon.aws.hooks.ssm import SsmHook
from airflow.providers.amazon.aws.secrets.secrets_manager import SecretsManagerBackend
from airflow.providers.amazon.aws.secrets.systems_manager import SystemsManagerParameterStoreBackend
from airflow.sdk import Connection
from botocore.exceptions import ClientError
from secrets_backend import look_up

LOGIN = {"conn_type": "postgres", "login": "ada", "password": "p@:/#?%41 ü"}


def put_secret(name, text):
    SecretsManagerHook("aws_moto").conn.create_secret(Name=name, SecretString=text)


def put_parameter(name, text):
    SsmHook("aws_moto").conn.put_parameter(Name=name, Value=text, Type="SecureString")


def test_a_secret_is_read_as_a_dict(unique_name):
    put_secret(unique_name, json.dumps(LOGIN))
    assert SecretsManagerHook("aws_moto").get_secret_as_dict(unique_name) == LOGIN


def test_a_parameter_is_decrypted_and_a_missing_one_needs_a_default(unique_name):
    hook = SsmHook("aws_moto")
    with pytest.raises(ClientError, match="ParameterNotFound"):
        hook.get_parameter_value(unique_name)
    assert hook.get_parameter_value(unique_name, default="none") == "none"
    put_parameter(unique_name, LOGIN["password"])
    assert hook.get_parameter_value(unique_name) == LOGIN["password"]


@pytest.mark.parametrize(
    ("backend", "put"),
    [(SecretsManagerBackend, put_secret), (SystemsManagerParameterStoreBackend, put_parameter)],
    ids=["Secrets Manager", "Parameter Store"],
)
def test_a_task_gets_connections_and_variables_from_a_backend(backend, put, unique_name, tmp_path):
    put(f"/{unique_name}/connections/sales", json.dumps(LOGIN))
    put(f"/{unique_name}/variables/region", "north")
    moto = Connection.get("aws_moto")
    options = {
        "connections_prefix": f"/{unique_name}/connections",
        "variables_prefix": f"/{unique_name}/variables",
        "aws_access_key_id": moto.login,
        "aws_secret_access_key": moto.password,
        **moto.extra_dejson,
    }
    expression = "Connection.get('sales').password, Variable.get('region')"
    assert look_up(expression, backend, options, tmp_path) == [LOGIN["password"], "north"]
