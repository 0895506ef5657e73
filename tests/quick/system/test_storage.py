from types import SimpleNamespace

import pytest

from leoflow_compat.errors import CompatError
from leoflow_compat.system.storage import digest_files, raise_if_full, remove, write_atomically


def test_a_missing_folder_is_an_error_and_not_an_empty_one(tmp_path):
    with pytest.raises(CompatError, match="moved is missing"):
        digest_files(tmp_path, [tmp_path / "moved"])


def test_removing_a_link_leaves_its_folder(tmp_path):
    write_atomically(tmp_path / "folder" / "file", "")
    (tmp_path / "link").symlink_to(tmp_path / "folder")
    remove(tmp_path / "link", tmp_path / "absent")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "folder"]


def test_a_disk_with_next_to_no_space_is_full(tmp_path, monkeypatch):
    raise_if_full(tmp_path)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=4096))
    with pytest.raises(CompatError, match="is full"):
        raise_if_full(tmp_path)
