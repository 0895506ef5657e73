import subprocess
import sys
import time

from leoflow_compat.system import truncated_bytecode


def load(folder):
    env = {"PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    command = [sys.executable, "-S", "-c", "import cut, whole"]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True).stderr


def remove(folder, since):
    return truncated_bytecode.remove(sys.executable, folder / "bytecode", since=since)


def test_only_what_is_truncated_goes_and_every_run_that_may_have_met_it_is_told(tmp_path):
    for name in ("cut", "whole"):
        (tmp_path / f"{name}.py").write_text("words = 'some words'")
    started = time.time()
    assert load(tmp_path) == ""
    assert not remove(tmp_path, started)
    [cut], [whole] = (tmp_path.rglob(f"{name}.*.pyc") for name in ("cut", "whole"))
    cut.write_bytes(cut.read_bytes()[:-20])
    assert "EOFError" in load(tmp_path)

    assert remove(tmp_path, started)
    assert (cut.exists(), whole.exists()) == (False, True)
    assert load(tmp_path) == ""
    assert remove(tmp_path, started)
    assert not remove(tmp_path, time.time())
