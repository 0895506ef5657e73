"""SFTPHook against an AsyncSSH server."""

import asyncio
import io
import random

import asyncssh
import pytest
from airflow.exceptions import AirflowSensorTimeout
from airflow.providers.sftp.hooks.sftp import SFTPHook, SFTPHookAsync
from airflow.providers.sftp.sensors.sftp import SFTPSensor
from airflow.sdk import Connection
from leoflow_runner import run_operator


@pytest.fixture
def sftp():
    hook = SFTPHook()
    with hook.get_managed_conn():
        yield hook


@pytest.fixture
def folder(sftp, unique_name):
    sftp.create_directory(f"/{unique_name}")
    yield f"/{unique_name}"
    sftp.delete_directory(f"/{unique_name}", include_files=True)


def test_a_file_is_stored_and_retrieved(sftp, folder, tmp_path):
    source, copy = tmp_path / "source.bin", tmp_path / "copy.bin"
    source.write_bytes(random.Random(0).randbytes(2**20))
    sftp.store_file(f"{folder}/data.bin", str(source))
    sftp.retrieve_file(f"{folder}/data.bin", str(copy))
    assert copy.read_bytes() == source.read_bytes()


def test_a_listing_gives_names_types_and_sizes(sftp, folder):
    sftp.store_file(f"{folder}/relatório 1.txt", io.BytesIO(b"12345"))
    sftp.create_directory(f"{folder}/archive/2024")
    assert sftp.list_directory(folder) == ["archive", "relatório 1.txt"]
    facts = sftp.describe_directory(folder)
    assert facts["archive"]["type"] == "dir"
    assert facts["relatório 1.txt"]["size"] == 5


def test_files_are_found_by_pattern(sftp, folder):
    for name in ["a.csv", "b.csv", "c.json"]:
        sftp.store_file(f"{folder}/{name}", io.BytesIO(b"x"))
    assert sorted(sftp.get_files_by_pattern(folder, "*.csv")) == ["a.csv", "b.csv"]


def test_a_tree_is_stored_and_retrieved(sftp, folder, tmp_path):
    (tmp_path / "source/inner").mkdir(parents=True)
    (tmp_path / "source/top").write_text("top")
    (tmp_path / "source/inner/deep").write_text("deep")
    sftp.store_directory(f"{folder}/tree", str(tmp_path / "source"))
    sftp.retrieve_directory(f"{folder}/tree", str(tmp_path / "copy"))
    assert (tmp_path / "copy/top").read_text() == "top"
    assert (tmp_path / "copy/inner/deep").read_text() == "deep"


def test_deleting_removes_only_the_named_file(sftp, folder):
    for name in "ab":
        sftp.store_file(f"{folder}/{name}", io.BytesIO(b"x"))
    sftp.delete_file(f"{folder}/a")
    assert sftp.list_directory(folder) == ["b"]


def test_a_missing_file_is_reported(sftp, folder):
    assert sftp.path_exists(f"{folder}/absent") is False
    with pytest.raises(FileNotFoundError):
        sftp.retrieve_file(f"{folder}/absent", io.BytesIO())


def test_paths_are_the_servers_and_not_this_machines(sftp, folder, tmp_path):
    assert sftp.path_exists(f"/../..{folder}") is True
    assert sftp.path_exists(str(tmp_path)) is False


def test_the_async_hook_sees_what_the_sync_hook_wrote(sftp, folder):
    sftp.store_file(f"{folder}/present", io.BytesIO(b"x"))
    found = asyncio.run(SFTPHookAsync().get_files_and_attrs_by_pattern(folder, "pre*"))
    assert [(file.filename, file.attrs.size) for file in found] == [("present", 1)]


def test_the_connection_type_resolves_to_a_hook_that_logs_in():
    hook = Connection.get("sftp_default").get_hook()
    assert type(hook) is SFTPHook
    assert hook.test_connection() == (True, "Connection successfully tested")


def test_a_wrong_password_is_refused(derive_connection):
    hook = SFTPHookAsync(derive_connection("sftp_default", password="wrong"))
    with pytest.raises(asyncssh.PermissionDenied):
        asyncio.run(hook.list_directory("/"))


def test_the_sensor_waits_for_the_days_file(sftp, folder):
    arguments = {"path": folder + "/{{ ds }}.csv"}
    with pytest.raises(AirflowSensorTimeout):
        run_operator(SFTPSensor, timeout=0, **arguments)
    sftp.store_file(f"{folder}/2024-02-29.csv", io.BytesIO(b"id"))
    assert run_operator(SFTPSensor, timeout=0, mode="reschedule", **arguments).reschedules == 0
