"""The harness as an installed package, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from sandbox import REPOSITORY
from uv import find_uv_bin

NOBODY = 65534


@pytest.fixture
def home():
    # pytest's own temporary folders are closed to other users.
    with tempfile.TemporaryDirectory(prefix="a home ") as folder:
        yield Path(folder)


def test_an_ordinary_user_runs_a_cell_from_the_wheel_in_an_empty_folder(home):
    user = NOBODY if os.geteuid() == 0 else None
    python = shutil.which("python3", path=os.defpath) if user else sys.executable
    if not python:
        pytest.skip("no Python that another user can run")
    uv = shutil.copy(find_uv_bin(), home)
    subprocess.run([uv, "build", "-q", "--wheel", "-o", home / "dist", REPOSITORY], check=True)
    work, temporary = home / "empty folder", home / "tmp"
    for folder in (home, work, temporary):
        folder.mkdir(exist_ok=True)
        os.chown(folder, user or -1, user or -1)
    kept = ("SSL_", "UV_INDEX", "UV_DEFAULT_INDEX", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
    env = {name: value for name, value in os.environ.items() if name.upper().startswith(kept)}
    env |= {"HOME": str(home), "TMPDIR": str(temporary), "PATH": os.defpath}
    env["LEOFLOW_COMPAT_BACKEND"] = "local"

    def run(*command, **more):
        done = subprocess.run(
            command, cwd=work, env=env | more, user=user, group=user, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(uv, "tool", "install", "--python", python, next((home / "dist").glob("*.whl")))
    command = home / ".local/bin/leoflow-compat"
    before = set(home.iterdir())
    assert "Cells: 2 pass." in run(command, "run", "postgres-3.2", "mysql-3.2")
    assert json.loads((work / "reports/results/postgres-3.2.json").read_text())["status"] == "pass"
    assert [path.name for path in work.iterdir()] == ["reports"]
    assert set(home.iterdir()) == before
    assert not [path for path in temporary.iterdir() if path.suffix != ".lock"]

    cache = home / ".cache/leoflow-compat"
    shutil.rmtree(cache / "venvs")
    assert "Cells: 1 pass." in run(command, "run", "postgres-3.2", UV_OFFLINE="1")
    run(command, "clean")
    assert list(cache.iterdir()) == []
