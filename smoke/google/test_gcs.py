"""GCSHook against gcp-storage-emulator, which checks no credentials."""

import gzip
import json
import os
import random

import pytest
from airflow.exceptions import AirflowSensorTimeout
from airflow.providers.google.cloud.hooks.gcs import GCSHook
from airflow.providers.google.cloud.sensors.gcs import GCSObjectExistenceSensor
from airflow.sdk import Connection
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from google.api_core.exceptions import NotFound
from leoflow_runner import run_operator

MIB = 2**20


@pytest.fixture
def gcs():
    return GCSHook()


@pytest.fixture
def bucket(gcs, unique_name):
    gcs.create_bucket(bucket_name=unique_name)
    yield unique_name
    gcs.get_conn().bucket(unique_name).delete(force=True)


def test_text_comes_back_under_a_name_that_needs_escaping(gcs, bucket):
    name = "relatórios/2024 Q1/a=b&c.txt"
    gcs.upload(bucket, name, data="olá, 世界")
    assert gcs.download(bucket, name).decode() == "olá, 世界"
    assert gcs.list(bucket) == [name]


def test_a_file_is_uploaded_and_downloaded(gcs, bucket, tmp_path):
    source, copy = tmp_path / "source.bin", tmp_path / "copy.bin"
    source.write_bytes(bytes(range(256)))
    gcs.upload(bucket, "data.bin", filename=str(source))
    gcs.download(bucket, "data.bin", filename=str(copy))
    assert copy.read_bytes() == source.read_bytes()


def test_text_is_compressed_on_request(gcs, bucket):
    gcs.upload(bucket, "rows.csv.gz", data="id,name\n", gzip=True)
    assert gzip.decompress(gcs.download(bucket, "rows.csv.gz")) == b"id,name\n"


def test_an_object_keeps_its_size_and_metadata(gcs, bucket):
    gcs.upload(bucket, "report", data="12345", metadata={"team": "blue"})
    assert gcs.get_size(bucket, "report") == 5
    assert gcs.get_metadata(bucket, "report") == {"team": "blue"}


def test_listing_by_prefix_leaves_out_other_objects(gcs, bucket):
    for name in ["in/a", "in/b", "out/c"]:
        gcs.upload(bucket, name, data="x")
    assert sorted(gcs.list(bucket, prefix="in/")) == ["in/a", "in/b"]


def test_a_copy_leaves_its_source(gcs, bucket):
    gcs.upload(bucket, "source", data="payload")
    gcs.copy(bucket, "source", destination_object="copy")
    assert sorted(gcs.list(bucket)) == ["copy", "source"]
    assert gcs.download(bucket, "copy") == b"payload"


def test_objects_are_composed_in_the_given_order(gcs, bucket):
    for name in "ab":
        gcs.upload(bucket, name, data=name)
    gcs.compose(bucket, ["b", "a"], "joined")
    assert gcs.download(bucket, "joined") == b"ba"


def test_deleting_removes_only_the_named_object(gcs, bucket):
    for name in "ab":
        gcs.upload(bucket, name, data="x")
    gcs.delete(bucket, "a")
    assert gcs.list(bucket) == ["b"]


def test_a_large_object_goes_up_in_chunks_and_comes_back_whole(gcs, bucket):
    payload = random.Random(0).randbytes(20 * MIB)
    gcs.upload(bucket, "large", data=payload, chunk_size=8 * MIB)
    assert gcs.download(bucket, "large") == payload


def test_a_missing_object_is_reported(gcs, bucket):
    assert gcs.exists(bucket, "absent") is False
    with pytest.raises(NotFound):
        gcs.download(bucket, "absent")


def test_the_connection_type_resolves_to_a_google_hook(gcs):
    hook = Connection.get("google_cloud_default").get_hook()
    assert isinstance(gcs, type(hook))
    assert hook.project_id == "leoflow"


@pytest.mark.departure("Airflow finds no type in a URI whose scheme has underscores")
def test_the_type_may_be_spelt_with_underscores_as_leoflow_sends_it(gcs, monkeypatch):
    uri = os.environ["AIRFLOW_CONN_GOOGLE_CLOUD_DEFAULT"]
    monkeypatch.setenv("AIRFLOW_CONN_TYPED", uri.replace("-cloud-", "_cloud_", 1))
    assert isinstance(gcs, type(Connection.get("typed").get_hook()))


def test_a_service_account_key_in_the_connection_becomes_the_signing_key(derive_connection):
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    keyfile = {
        "type": "service_account",
        "client_email": "etl@example.invalid",
        "private_key": pem.decode(),
        "token_uri": "https://example.invalid/token",
    }
    extra = {"is_anonymous": False, "keyfile_dict": json.dumps(keyfile)}
    credentials = GCSHook(derive_connection("google_cloud_default", extra=extra)).get_credentials()
    assert credentials.service_account_email == "etl@example.invalid"
    signature = key.sign(b"message", padding.PKCS1v15(), hashes.SHA256())
    assert credentials.sign_bytes(b"message") == signature


def test_the_sensor_waits_for_the_days_object(gcs, bucket):
    arguments = {"bucket": bucket, "object": "{{ ds }}.csv"}
    with pytest.raises(AirflowSensorTimeout):
        run_operator(GCSObjectExistenceSensor, timeout=0, **arguments)
    gcs.upload(bucket, "2024-02-29.csv", data="id")
    assert (
        run_operator(
            GCSObjectExistenceSensor, timeout=0, mode="reschedule", **arguments
        ).reschedules
        == 0
    )
