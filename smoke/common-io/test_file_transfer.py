"""FileTransferOperator on real files."""

import pytest
from airflow.providers.common.io.operators.file_transfer import FileTransferOperator
from airflow.sdk import ObjectStoragePath
from leoflow_runner import run_operator

DATA = "city\nSão Paulo\n".encode() + bytes(range(256))


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "2024-02-29.csv"
    path.write_bytes(DATA)
    return path


@pytest.fixture
def target(tmp_path):
    return tmp_path / "copy of the día.csv"


def transfer(source, target, **arguments):
    run_operator(FileTransferOperator, src=f"file://{source}", dst=f"file://{target}", **arguments)


def test_a_file_is_copied_byte_for_byte(source, target):
    transfer(source, target)
    assert target.read_bytes() == source.read_bytes() == DATA


def test_both_paths_are_templates(source, tmp_path):
    transfer(tmp_path / "{{ ds }}.csv", tmp_path / "{{ ds_nodash }}.bak")
    assert (tmp_path / "20240229.bak").read_bytes() == DATA


def test_an_existing_file_is_kept(source, target):
    target.write_text("earlier")
    with pytest.raises(ValueError, match="already exists"):
        transfer(source, target)
    assert target.read_text() == "earlier"


def test_an_existing_file_is_replaced_on_request(source, target):
    target.write_text("earlier")
    transfer(source, target, overwrite=True)
    assert target.read_bytes() == DATA


def test_a_missing_source_is_an_error(tmp_path, target):
    with pytest.raises(FileNotFoundError):
        transfer(tmp_path / "missing.csv", target)
    assert not target.exists()


def test_a_path_object_is_a_template_too(source, target, tmp_path):
    folder = ObjectStoragePath(f"file://{tmp_path}")
    run_operator(FileTransferOperator, src=folder / "{{ ds }}.csv", dst=folder / target.name)
    assert target.read_bytes() == DATA


def test_a_file_copied_to_a_folder_keeps_its_name(source, tmp_path):
    (tmp_path / "archive").mkdir()
    transfer(source, tmp_path / "archive")
    assert (tmp_path / "archive" / source.name).read_bytes() == DATA
