import pytest
from package_index import contents

from leoflow_compat.upkeep import transaction


def test_a_change_that_fails_midway_is_undone(tmp_path):
    (tmp_path / "kept").write_bytes(b"old\r\n")
    (tmp_path / "dropped").write_text("old")
    before = contents(tmp_path)
    files = {tmp_path / "kept": "new", tmp_path / "dropped": None, tmp_path / "a/b/added": "new"}

    with pytest.raises(KeyboardInterrupt), transaction.applied(files):
        raise KeyboardInterrupt

    assert contents(tmp_path) == before
