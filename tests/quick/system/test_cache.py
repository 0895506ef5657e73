import shutil

import pytest

from leoflow_compat.system.cache import Cache
from leoflow_compat.system.supervisor import Supervisor

DAMAGE = {
    "a truncated file": lambda folder: (folder / "a file").write_text("who"),
    "a pruned file": lambda folder: (folder / "a file").unlink(),
    "a pruned empty folder": lambda folder: shutil.rmtree(folder / "empty"),
    "no marker": lambda folder: (folder / ".complete").unlink(),
    "a garbled marker": lambda folder: (folder / ".complete").write_bytes(b"\xff\0"),
}


@pytest.fixture
def fetch(tmp_path):
    """Asks for one folder as a new run would, and counts the times that it is built."""

    def build(folder):
        fetch.builds += 1
        (folder / "empty").mkdir(parents=True)
        (folder / "a file").write_text("whole")

    def fetch():
        return Cache(tmp_path / "cache", supervisor).folder("things/one", build)

    fetch.builds = 0
    supervisor = Supervisor(tmp_path / "runs")
    yield fetch
    supervisor.close()


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_folder_is_built_again(fetch, damage):
    damage(fetch())
    folder = fetch()
    assert (folder / "a file").read_text() == "whole"
    assert (folder / "empty").is_dir()


def test_a_whole_folder_is_kept_even_if_it_has_gained_files(fetch):
    (fetch() / "more").touch()
    fetch()
    assert fetch.builds == 1
