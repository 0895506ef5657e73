"""WasbHook against Azurite, which checks the signature of every request."""

import asyncio
import base64
import random
import re

import pytest
from airflow.exceptions import AirflowException, AirflowSensorTimeout
from airflow.providers.microsoft.azure.hooks.wasb import WasbAsyncHook, WasbHook
from airflow.providers.microsoft.azure.sensors.wasb import WasbBlobSensor
from airflow.sdk import Connection
from azure.core.exceptions import HttpResponseError, ResourceExistsError, ResourceNotFoundError
from leoflow_runner import run_operator

MIB = 2**20


@pytest.fixture
def wasb():
    return WasbHook()


@pytest.fixture
def container(wasb, unique_name):
    wasb.create_container(unique_name)
    yield unique_name
    wasb.delete_container(unique_name)


def test_text_comes_back_under_a_name_that_needs_escaping(wasb, container):
    name = "relatórios/2024 Q1/a+b=c&d.txt"
    wasb.load_string("olá, 世界", container, name)
    assert wasb.read_file(container, name) == "olá, 世界"
    assert wasb.get_blobs_list_recursive(container) == [name]


def test_a_file_is_uploaded_and_downloaded(wasb, container, tmp_path):
    source, copy = tmp_path / "source.bin", tmp_path / "copy.bin"
    source.write_bytes(bytes(range(256)))
    wasb.load_file(str(source), container, "data.bin")
    wasb.get_file(str(copy), container, "data.bin")
    assert copy.read_bytes() == source.read_bytes()


def test_a_blob_is_overwritten_only_on_request(wasb, container):
    wasb.load_string("first", container, "blob")
    with pytest.raises(ResourceExistsError):
        wasb.load_string("second", container, "blob")
    assert wasb.read_file(container, "blob") == "first"
    wasb.load_string("third", container, "blob", overwrite=True)
    assert wasb.read_file(container, "blob") == "third"


def test_listing_by_prefix_follows_every_page(wasb, container):
    wanted = ["in/2024/a", "in/2024/b", "in/2025/c"]
    for name in [*wanted, "out/d"]:
        wasb.load_string("x", container, name)
    assert wasb.get_blobs_list_recursive(container, prefix="in/", results_per_page=2) == wanted
    assert wasb.get_blobs_list(container, prefix="in/") == ["in/2024/", "in/2025/"]


def test_a_copy_leaves_its_source(wasb, container):
    wasb.load_string("payload", container, "source")
    wasb.copy_blobs(container, "source", container, "copy")
    assert wasb.get_blobs_list(container) == ["copy", "source"]
    assert wasb.read_file(container, "copy") == "payload"


def test_deleting_by_prefix_leaves_other_blobs(wasb, container):
    for name in ["old-a", "old-b", "new"]:
        wasb.load_string("x", container, name)
    wasb.delete_file(container, "old-", is_prefix=True)
    assert wasb.get_blobs_list(container) == ["new"]


def test_a_large_blob_goes_up_in_blocks_and_comes_back_whole(wasb, container, derive_connection):
    payload = random.Random(0).randbytes(20 * MIB)
    extra = {"max_single_put_size": 8 * MIB, "max_block_size": 8 * MIB}
    WasbHook(derive_connection("wasb_default", extra=extra)).upload(container, "large", payload)
    blocks, _ = wasb.get_conn().get_blob_client(container, "large").get_block_list()
    assert len(blocks) == 3
    assert wasb.download(container, "large").readall() == payload


def test_a_missing_blob_is_reported(wasb, container):
    assert wasb.check_for_blob(container, "absent") is False
    with pytest.raises(ResourceNotFoundError):
        wasb.read_file(container, "absent")
    with pytest.raises(AirflowException, match="not found"):
        wasb.delete_file(container, "absent")


def test_the_async_hook_sees_what_the_sync_hook_wrote(wasb, container):
    async def exist(*names):
        hook = WasbAsyncHook()
        async with await hook.get_async_conn():
            return [await hook.check_for_blob_async(container, name) for name in names]

    wasb.load_string("x", container, "present")
    assert asyncio.run(exist("present", "absent")) == [True, False]


def test_the_connection_type_resolves_to_the_hook(container):
    hook = Connection.get("wasb_default").get_hook()
    assert type(hook) is WasbHook
    assert hook.get_blobs_list(container) == []


def test_a_wrong_account_key_is_refused(container, derive_connection):
    right = Connection.get("wasb_default").extra_dejson["connection_string"]
    wrong = re.sub("AccountKey=[^;]+", f"AccountKey={base64.b64encode(b'wrong').decode()}", right)
    hook = WasbHook(derive_connection("wasb_default", extra={"connection_string": wrong}))
    with pytest.raises(HttpResponseError) as refusal:
        hook.get_blobs_list(container)
    assert refusal.value.status_code == 403


def test_the_sensor_waits_for_the_days_blob(wasb, container):
    arguments = {"container_name": container, "blob_name": "{{ ds }}.csv"}
    with pytest.raises(AirflowSensorTimeout):
        run_operator(WasbBlobSensor, timeout=0, **arguments)
    wasb.load_string("id", container, "2024-02-29.csv")
    assert run_operator(WasbBlobSensor, timeout=0, mode="reschedule", **arguments).reschedules == 0
