"""FTPHook and FTPSHook against pyftpdlib."""

import ftplib
import io
import random

import pytest
from airflow.exceptions import AirflowSensorTimeout
from airflow.providers.ftp.hooks.ftp import FTPHook, FTPSHook
from airflow.providers.ftp.sensors.ftp import FTPSensor
from airflow.sdk import Connection
from leoflow_runner import run_operator


@pytest.fixture
def ftp():
    with FTPHook() as hook:
        yield hook


@pytest.fixture
def folder(ftp, unique_name):
    ftp.create_directory(unique_name)
    return f"/{unique_name}"


def read(hook, path):
    buffer = io.BytesIO()
    hook.retrieve_file(path, buffer)
    return buffer.getvalue()


def test_a_file_is_stored_and_retrieved(ftp, folder, tmp_path):
    source, copy = tmp_path / "source.bin", tmp_path / "copy.bin"
    source.write_bytes(random.Random(0).randbytes(2**20))
    ftp.store_file(f"{folder}/data.bin", str(source))
    ftp.retrieve_file(f"{folder}/data.bin", str(copy))
    assert copy.read_bytes() == source.read_bytes()
    assert ftp.get_size(f"{folder}/data.bin") == 2**20


def test_a_listing_gives_names_types_and_sizes(ftp, folder):
    ftp.store_file(f"{folder}/relatório 1.txt", io.BytesIO(b"12345"))
    ftp.create_directory(f"{folder}/archive")
    assert sorted(ftp.list_directory(folder)) == ["archive", "relatório 1.txt"]
    facts = ftp.describe_directory(folder)
    assert facts["archive"]["type"] == "dir"
    assert facts["relatório 1.txt"]["size"] == "5"


def test_renaming_moves_the_content(ftp, folder):
    ftp.store_file(f"{folder}/old", io.BytesIO(b"payload"))
    ftp.rename(f"{folder}/old", f"{folder}/new")
    assert ftp.list_directory(folder) == ["new"]
    assert read(ftp, f"{folder}/new") == b"payload"


def test_files_and_folders_are_deleted(ftp, folder):
    ftp.store_file(f"{folder}/file", io.BytesIO(b"x"))
    ftp.create_directory(f"{folder}/inner")
    ftp.delete_file(f"{folder}/file")
    ftp.delete_directory(f"{folder}/inner")
    assert ftp.list_directory(folder) == []


def test_a_missing_file_is_reported(ftp, folder):
    with pytest.raises(ftplib.error_perm, match="550"):
        read(ftp, f"{folder}/absent")


def test_the_connection_can_choose_active_mode(ftp, folder, derive_connection):
    with FTPHook(derive_connection("ftp_default", extra={"passive": False})) as active:
        active.store_file(f"{folder}/file", io.BytesIO(b"payload"))
        assert active.get_conn().passiveserver is False
    assert read(ftp, f"{folder}/file") == b"payload"


def test_ftps_logs_in_over_tls(ftp, folder):
    with FTPSHook() as secure:
        secure.store_file(f"{folder}/file", io.BytesIO(b"payload"))
        assert secure.get_conn().sock.version().startswith("TLS")
    assert read(ftp, f"{folder}/file") == b"payload"


def test_the_connection_type_resolves_to_a_hook_that_logs_in():
    with Connection.get("ftp_default").get_hook() as hook:
        assert isinstance(hook, FTPHook)
        assert hook.test_connection() == (True, "Connection successfully tested")


def test_a_wrong_password_is_refused(derive_connection):
    with pytest.raises(ftplib.error_perm, match="530"):
        FTPHook(derive_connection("ftp_default", password="wrong")).get_conn()


def test_the_sensor_waits_for_the_days_file(ftp, folder):
    arguments = {"path": folder + "/{{ ds }}.csv"}
    with pytest.raises(AirflowSensorTimeout):
        run_operator(FTPSensor, timeout=0, **arguments)
    ftp.store_file(f"{folder}/2024-02-29.csv", io.BytesIO(b"id"))
    assert run_operator(FTPSensor, timeout=0, mode="reschedule", **arguments).reschedules == 0
