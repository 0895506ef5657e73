"""Google Cloud's credential order, with the real client library against a local server."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import grpc
import pytest
from airflow.exceptions import AirflowException, AirflowNotFoundException
from airflow.sdk import Connection
from airflow.sdk.log import redact
from google.cloud import secretmanager_v1 as api

from leoflow_compat.wire import render

OLD = "extra__google_cloud_platform__"
KEY = json.dumps({"type": "service_account", "private_key": "line-one\nfetched-key\n"})
SECRETS = {
    "projects/home/secrets/key/versions/latest": KEY,
    "projects/other/secrets/there/versions/latest": KEY,
    "projects/other/secrets/there/versions/3": KEY,
    "projects/home/locations/europe-west1/secrets/near/versions/latest": KEY,
    "projects/home/secrets/text/versions/latest": "not a key file",
}


def google(**extra):
    return render(conn_type="google_cloud_platform", extra=json.dumps(extra))


@pytest.fixture
def secret_manager(monkeypatch):
    """Serve SECRETS on loopback, and point the client's channel there. Gives the hosts it meant."""

    def access(request, context):
        if request.name not in SECRETS:
            context.abort(grpc.StatusCode.NOT_FOUND, f"{request.name} not found")
        return api.AccessSecretVersionResponse(payload={"data": SECRETS[request.name].encode()})

    method = grpc.unary_unary_rpc_method_handler(
        access,
        api.AccessSecretVersionRequest.deserialize,
        api.AccessSecretVersionResponse.serialize,
    )
    service = "google.cloud.secretmanager.v1.SecretManagerService"
    handler = grpc.method_handlers_generic_handler(service, {"AccessSecretVersion": method})
    server = grpc.server(ThreadPoolExecutor(1), [handler])
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    hosts = []

    def connect(host, **options):
        hosts.append(host.partition(":")[0])
        return grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])

    monkeypatch.setattr(
        api.SecretManagerServiceClient.get_transport_class("grpc"),
        "create_channel",
        connect,
    )
    user = dict.fromkeys(("client_id", "client_secret", "refresh_token", "quota_project_id"), "x")
    Path("user.json").write_text(json.dumps({"type": "authorized_user", **user}))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", "user.json")
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "home")
    yield hosts
    server.stop(None).wait()


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (
            {"keyfile_dict": {"a": 1}, "key_path": "/k", "key_secret_name": "s"},
            {"keyfile_dict": {"a": 1}},
        ),
        ({"keyfile_dict": "", "key_path": "/k", "key_secret_name": "s"}, {"key_path": "/k"}),
        ({"key_path": "/k", "credential_config_file": "/c"}, {"key_path": "/k"}),
        ({f"{OLD}key_path": "/k", "key_secret_name": "s"}, {"key_path": "/k"}),
        ({f"{OLD}keyfile_dict": "{}", "key_path": "/k"}, {"keyfile_dict": "{}"}),
        ({f"{OLD}key_path": "/old", "key_path": "/new"}, {"key_path": "/new"}),
        ({"key_path": " ", "credential_config_file": "/c"}, {"credential_config_file": "/c"}),
    ],
)
def test_the_first_source_wins_and_the_others_are_dropped(deliver, given, kept):
    assert deliver(google(project="demo", **given)).extra_dejson == {"project": "demo", **kept}


def test_other_types_are_left_alone(deliver):
    assert len(deliver("generic://?key_path=a&key_secret_name=b").extra_dejson) == 2


def test_a_stored_key_is_warned_of_once(monkeypatch, caplog):
    monkeypatch.setenv("AIRFLOW_CONN_STORED", google(keyfile_dict={"type": "service_account"}))
    Connection.get("stored")
    Connection.get("stored")
    assert caplog.text.count("stores a service account key") == 1


@pytest.mark.usefixtures("secret_manager")
@pytest.mark.parametrize(
    "extra",
    [
        {"key_secret_name": "key"},
        {f"{OLD}key_secret_name": "there", f"{OLD}key_secret_project_id": "other"},
        {"key_secret_name": "projects/other/secrets/there/versions/3"},
    ],
)
def test_a_named_key_is_fetched_masked_and_kept_in_memory(deliver, caplog, extra):
    assert deliver(google(**extra)).extra_dejson == {"keyfile_dict": KEY}
    assert redact("fetched-key") == "***"
    assert "fetched-key" not in str(os.environ)
    assert os.listdir() == ["user.json"]
    assert "stores a service account key" not in caplog.text


@pytest.mark.usefixtures("secret_manager")
@pytest.mark.parametrize(("name", "cause"), [("absent", "not found"), ("text", "not a JSON key")])
def test_a_failed_fetch_never_falls_back_to_default_credentials(deliver, name, cause):
    with pytest.raises(AirflowException, match=f"'c'.*{cause}") as caught:
        deliver(google(key_secret_name=name))
    assert not isinstance(caught.value, AirflowNotFoundException)


def test_a_regional_secret_is_asked_of_its_region(deliver, secret_manager):
    for name in ("projects/home/locations/europe-west1/secrets/near", "key"):
        assert deliver(google(key_secret_name=name)).extra_dejson == {"keyfile_dict": KEY}
    regional = "secretmanager.europe-west1.rep.googleapis.com"
    assert secret_manager == [regional, "secretmanager.googleapis.com"]


def test_the_missing_client_library_is_named(script):
    source = "from airflow.sdk import Connection; Connection.get('c')"
    done = script(source, AIRFLOW_CONN_C=google(key_secret_name="key"))
    assert done.stderr.endswith("  - google-cloud-secret-manager\n")


@pytest.mark.parametrize("conn_type", ["gcpbigquery", "gcpcloudsql", "gcpspanner", "gcpssh"])
def test_each_type_of_google_connection_keeps_one_source(deliver, conn_type):
    connection = deliver(f"{conn_type}://?key_path=key.json&key_secret_name=other")
    assert connection.extra_dejson == {"key_path": "key.json"}


def test_an_extra_with_nothing_to_drop_keeps_its_text(deliver):
    for extra in ("[1]", '{"key_path":"/k"}'):
        assert deliver(render(conn_type="gcpssh", extra=extra)).extra == extra


@pytest.fixture
def client(monkeypatch):
    """Stands for the client library, with default credentials that name no project."""
    made = mock.MagicMock()
    made().access_secret_version().payload.data = b"\xef\xbb\xbf" + b'{"own": "value-\xff"}'
    monkeypatch.setattr("google.auth.default", lambda: (None, None))
    monkeypatch.setattr("google.cloud.secretmanager.SecretManagerServiceClient", made)
    return made


@pytest.mark.parametrize(("location", "regional"), [("global", False), ("us-east1", True)])
def test_a_key_saved_on_windows_is_fetched_in_bounded_time(deliver, client, location, regional):
    deliver(google(key_secret_name=f"projects/p/locations/{location}/secrets/s"))
    assert redact("value-\ufffd") == "***"
    assert bool(client.call_args.kwargs["client_options"]) is regional
    assert client.return_value.access_secret_version.call_args.kwargs["timeout"] == 60


@pytest.mark.usefixtures("client")
def test_a_secrets_short_name_needs_a_project(deliver):
    with pytest.raises(AirflowException, match="set key_secret_project_id"):
        deliver(google(key_secret_name="key"))
