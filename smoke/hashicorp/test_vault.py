"""VaultHook and the secrets backend on a real Vault."""

import pytest
from airflow.providers.hashicorp.hooks.vault import VaultHook
from airflow.providers.hashicorp.secrets.vault import VaultBackend
from airflow.sdk import Connection
from hvac.exceptions import InvalidRequest, VaultError
from secrets_backend import look_up

PASSWORD = "p@:/#?%41 ü"


@pytest.fixture
def vault():
    return VaultHook()


def test_a_secret_reads_back_and_a_missing_one_is_none(vault, unique_name):
    assert vault.get_secret(unique_name) is None
    vault.create_or_update_secret(unique_name, {"password": PASSWORD})
    assert vault.get_secret(unique_name) == {"password": PASSWORD}


def test_an_earlier_version_stays_readable(vault, unique_name):
    for key in ("old", "new"):
        vault.create_or_update_secret(unique_name, {"key": key})
    assert vault.get_secret(unique_name) == {"key": "new"}
    assert vault.get_secret(unique_name, secret_version=1) == {"key": "old"}
    assert vault.get_secret_metadata(unique_name)["data"]["current_version"] == 2


def test_a_write_from_a_stale_version_is_refused(vault, unique_name):
    for key in ("old", "new"):
        vault.create_or_update_secret(unique_name, {"key": key})
    with pytest.raises(InvalidRequest, match="check-and-set"):
        vault.create_or_update_secret(unique_name, {"key": "late"}, cas=1)


def test_the_connection_type_resolves_to_a_hook_that_logs_in():
    hook = Connection.get("vault_default").get_hook()
    assert type(hook) is VaultHook
    assert hook.get_conn().auth.token.lookup_self()["data"]["policies"] == ["root"]


def test_a_wrong_token_is_refused(derive_connection):
    with pytest.raises(VaultError, match="Authentication"):
        VaultHook(derive_connection("vault_default", password="wrong")).get_secret("any")


def test_an_app_role_reads_only_what_its_policy_allows(vault, unique_name, derive_connection):
    admin, roles = vault.get_conn(), {"role_name": "loader", "mount_point": unique_name}
    readable = {f"secret/data/{unique_name}": {"capabilities": ["read"]}}
    admin.sys.create_or_update_policy(unique_name, {"path": readable})
    admin.sys.enable_auth_method("approle", path=unique_name)
    admin.auth.approle.create_or_update_approle(token_policies=[unique_name], **roles)
    vault.create_or_update_secret(unique_name, {"key": "value"})
    conn_id = derive_connection(
        "vault_default",
        login=admin.auth.approle.read_role_id(**roles)["data"]["role_id"],
        password=admin.auth.approle.generate_secret_id(**roles)["data"]["secret_id"],
        extra={"auth_type": "approle", "auth_mount_point": unique_name},
    )
    assert VaultHook(conn_id).get_secret(unique_name) == {"key": "value"}
    with pytest.raises(VaultError) as caught:
        VaultHook(conn_id).get_secret("another")
    # Later releases log in again, and wrap the second refusal.
    assert "permission denied" in str(caught.value.__cause__ or caught.value)


@pytest.fixture
def in_a_task(unique_name, tmp_path):
    connection = Connection.get("vault_default")
    options = {
        "url": f"http://{connection.host}:{connection.port}",
        "token": connection.password,
        "connections_path": f"{unique_name}/connections",
        "variables_path": f"{unique_name}/variables",
    }
    return lambda expression: look_up(expression, VaultBackend, options, tmp_path)


def test_a_task_gets_connections_from_the_backend(vault, unique_name, in_a_task):
    stored = {
        "uri": {"conn_uri": "postgres://ada:p%40ss@db:5432/sales"},
        "fields": {"conn_type": "http", "host": "api", "password": PASSWORD},
    }
    for name, secret in stored.items():
        vault.create_or_update_secret(f"{unique_name}/connections/{name}", secret)
    found = in_a_task("[(c.host, c.password) for c in map(Connection.get, ['uri', 'fields'])]")
    assert found == [["db", "p@ss"], ["api", PASSWORD]]


def test_a_task_asks_the_backend_before_the_environment(vault, unique_name, in_a_task, monkeypatch):
    vault.create_or_update_secret(f"{unique_name}/variables/region", {"value": "from Vault"})
    for name in ("REGION", "TEAM"):
        monkeypatch.setenv(f"AIRFLOW_VAR_{name}", "delivered")
    assert in_a_task("Variable.get('region'), Variable.get('team')") == ["from Vault", "delivered"]
