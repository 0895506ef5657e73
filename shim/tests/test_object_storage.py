"""ObjectStoragePath, on local files and on stores in memory."""

import copy
import pickle
from unittest import mock

import pytest
from airflow.sdk import ObjectStoragePath
from airflow.sdk.io import attach, store
from fsspec.implementations.memory import MemoryFileSystem
from runner import Echo, run


@pytest.fixture
def stores(monkeypatch):
    """The connections `a` and `b` each lead to a store of their own."""
    monkeypatch.setattr(store, "_STORE_CACHE", {})
    for name in "ab":
        own = type("Store", (MemoryFileSystem,), {"store": {}, "pseudo_dirs": [""]})
        attach("memory", name, fs=own(skip_instance_cache=True))
    return [ObjectStoragePath("memory:///bucket", conn_id=name) for name in "ab"]


def test_the_address_names_the_connection_and_reads_none():
    path = ObjectStoragePath("s3://aws@bucket/raw") / "a.csv"
    assert (path.conn_id, path.bucket, path.key) == ("aws", "bucket", "raw/a.csv")
    assert (str(path.parent), path.namespace) == ("s3://aws@bucket/raw", "s3://bucket")
    assert path == ObjectStoragePath("s3://bucket/raw/a.csv", conn_id="aws")
    assert path != ObjectStoragePath("s3://bucket/raw/a.csv")
    assert {copy.deepcopy(path), pickle.loads(pickle.dumps(path)), ObjectStoragePath(path)} == {
        path
    }


def test_a_connection_that_cannot_be_used_is_an_error_and_no_other_login_is_tried():
    with pytest.raises(ValueError, match="No filesystem registered for scheme s3"):
        ObjectStoragePath("s3://aws@bucket/a").exists()


def test_local_files_are_read_and_written(tmp_path):
    folder = ObjectStoragePath(f"file://{tmp_path}/out")
    folder.mkdir()
    with (folder / "a.txt").open("w") as file:
        file.write("rows")
    (found,) = folder.iterdir()
    assert (found.read_text(), found.size(), found.stat().st_size) == ("rows", 4, 4)
    assert found.samefile(folder / "a.txt")


def test_every_call_goes_through_the_paths_own_connection(stores):
    first, second = stores
    (first / "a.txt").write_text("rows")
    assert [(path.name, path.conn_id) for path in first.glob("*.txt")] == [("a.txt", "a")]
    assert not (second / "a.txt").exists()


@pytest.mark.parametrize(("source", "target"), [(0, 0), (0, 1), (0, 2), (2, 0)])
def test_a_file_is_copied_and_moved_between_any_two_stores(stores, tmp_path, source, target):
    places = [*stores, ObjectStoragePath(f"file://{tmp_path}")]
    (file := places[source] / "a.txt").write_bytes(b"rows")
    file.copy(places[target] / "b.txt")
    file.move(places[target] / "c.txt")
    assert [(places[target] / name).read_bytes() for name in ("b.txt", "c.txt")] == [b"rows"] * 2
    assert not file.exists()


def test_a_folder_is_copied_to_another_store(stores):
    first, second = stores
    (first / "raw/2026/a.txt").write_text("rows")
    (first / "raw").copy(second / "copy", recursive=True)
    assert [path.read_text() for path in (second / "copy").rglob("a.txt")] == ["rows"]


def test_a_path_in_a_template_field_is_rendered():
    path = run(Echo(task_id="t", value=ObjectStoragePath("s3://aws@bucket/{{ ds }}")))
    assert (str(path), path.conn_id) == ("s3://aws@bucket/2026-03-04", "aws")


def test_the_missing_package_is_named(script):
    assert script("from airflow.sdk import ObjectStoragePath").stderr.endswith(
        "  - universal-pathlib>=0.3.8\n"
    )


def test_a_file_is_copied_and_moved_into_a_folder(tmp_path):
    for name in ("copies", "moved"):
        (tmp_path / name).mkdir()
    file = ObjectStoragePath(f"file://{tmp_path}/a.txt")
    file.write_text("a")
    file.copy_into(f"file://{tmp_path}/copies")
    file.move_into(f"file://{tmp_path}/moved")
    found = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("a.txt"))
    assert found == ["copies/a.txt", "moved/a.txt"]


def test_a_path_can_be_made_by_a_class_method(tmp_path):
    assert ObjectStoragePath.from_uri(f"file://{tmp_path}").path == str(tmp_path)


@pytest.mark.parametrize(
    ("target", "copy"),
    [
        ("/bucket/b.txt", "/bucket/b.txt"),
        ("/bucket/old", "/bucket/old/raw/a"),
        ("/", "/raw/a"),
    ],
)
def test_a_file_that_goes_to_another_stores_folder_keeps_its_whole_key(stores, target, copy):
    first, second = stores
    (second / "old/kept").touch()
    (first / "raw/a").write_text("rows")
    (first / "raw/a").copy(ObjectStoragePath(f"memory://{target}", conn_id="b"))
    assert second.fs.cat(copy) == b"rows"


def test_a_folder_is_copied_to_a_new_place_or_into_one_that_exists(stores):
    first, second = stores
    (first / "raw/a").write_text("rows")
    target = second / "new/deep"
    with mock.patch.object(ObjectStoragePath, "mkdir") as mkdir:
        (first / "raw").copy(target)
    assert mkdir.call_args == mock.call(parents=True, exist_ok=True)


@pytest.mark.parametrize("prefix", ["", "file://"])
def test_a_store_moves_local_files_in_its_own_way(stores, tmp_path, prefix):
    remote, local = stores[0] / "a", ObjectStoragePath(f"{prefix}{tmp_path}/a")
    with mock.patch.multiple(remote.fs, put=mock.DEFAULT, get=mock.DEFAULT) as made:
        local.copy(remote), remote.copy(local)
    made["put"].assert_called_once_with(local.path, remote.path, recursive=False)
    made["get"].assert_called_once_with(remote.path, local.path, recursive=False)


def test_a_paths_options_reach_its_store(stores):
    path = stores[0] / "a"
    with mock.patch.multiple(path.fs, open=mock.DEFAULT, sign=mock.DEFAULT) as made:
        path.open("rb", 7), path.sign(5)
    made["open"].assert_called_once_with("/bucket/a", mode="rb", block_size=7)
    made["sign"].assert_called_once_with("/bucket/a", expiration=5)


def test_a_copied_path_keeps_its_connection_and_reads_none():
    for path in (ObjectStoragePath("s3://aws@b/k"), ObjectStoragePath("local/k", conn_id="aws")):
        assert copy.copy(path).conn_id == "aws"
        assert not hasattr(path.__wrapped__.fs, "__wrapped__")


def test_a_bucket_is_a_folder_before_it_holds_anything(stores):
    first, second = stores
    (first / "a").write_text("rows")
    (first / "a").copy(ObjectStoragePath("memory://new", conn_id="b"))
    assert second.fs.find("/") == ["/new/a"]
