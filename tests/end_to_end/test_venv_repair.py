"""A venv holds what it should, whatever has happened to it. Each test has a cache of its own."""

import http.server
import subprocess
import threading
import time
from functools import partial

import pytest

from leoflow_compat.config.project import Project
from leoflow_compat.packages.lockfile import Lockfile
from leoflow_compat.packages.toolchain import Toolchain

LOCK = Lockfile({"demo": "1.0"}, {})


@pytest.fixture
def venvs(sandbox, monkeypatch, tmp_path):
    sandbox.wheel("demo", "1.0", {"demo/__init__.py": "print('old')"})
    monkeypatch.setenv("UV_FIND_LINKS", str(sandbox.index))
    (tmp_path / "uv.toml").write_text("no-index = true")
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    monkeypatch.delenv("UV_CACHE_DIR", raising=False)
    project = Project(sandbox.root)
    project.cache = project.server_cache = tmp_path / "cache"
    with Toolchain(project) as tools:
        yield tools.venvs


@pytest.fixture
def served(sandbox, venvs, monkeypatch):
    """The wheels come from an index, so uv trusts the copy in its cache."""
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=sandbox.index)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("UV_FIND_LINKS", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield
        server.shutdown()


def says(venv):
    env = {"PYTHONPYCACHEPREFIX": str(venv.bytecode)}
    return subprocess.check_output([venv.python, "-c", "import demo"], env=env, text=True).strip()


def test_a_wheel_built_again_under_its_version_reaches_old_and_new_venvs(sandbox, venvs):
    with venvs.cached("first", LOCK, None) as venv:
        assert says(venv) == "old"
    for name, word in (("first", "new"), ("second", "end")):
        sandbox.wheel("demo", "1.0", {"demo/__init__.py": f"print({word!r})"})
        with venvs.cached(name, LOCK, None) as venv:
            assert says(venv) == word


@pytest.mark.usefixtures("served")
@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("bin/python", None),
        ("pyvenv.cfg", ""),
        ("leoflow-stamp.json", "{}"),
        ("leoflow-stamp.json", "[]"),
    ],
)
def test_a_damaged_venv_is_made_again(venvs, file, text):
    with venvs.cached("first", LOCK, None) as venv:
        (venv.path / file).unlink()
        if text is not None:
            (venv.path / file).write_text(text)
    with venvs.cached("first", LOCK, None) as venv:
        assert says(venv) == "old"
        assert (venv.path / file).read_bytes() != (text or "").encode()


@pytest.mark.usefixtures("served")
def test_a_truncated_file_is_mended_in_the_venv_and_in_uvs_cache(venvs):
    with venvs.cached("first", LOCK, None) as venv:
        assert not venv.repair(time.time())
        (venv.site / "demo/__init__.py").write_text("print(")
        assert venv.repair(time.time())
        assert says(venv) == "old"
    with venvs.cached("second", LOCK, None) as venv:
        assert says(venv) == "old"
