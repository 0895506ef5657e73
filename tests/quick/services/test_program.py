"""A server of matrix.toml, started from a folder that is laid out as conda would install it."""

import contextlib
import json
import os
import shlex
import shutil
import socket
import tempfile
from pathlib import Path

import pytest

from leoflow_compat.config.project import Project
from leoflow_compat.packages.conda import Conda
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.services import server
from leoflow_compat.services.pool import Pool

# It leaves what it was given in its data folder, which is where it starts.
SCRIPT = """
    trap 'touch stopped; exit' TERM
    id -u > user
    env -0 > env
    echo up
    sleep 60 & wait
"""


@pytest.fixture
def prefix(monkeypatch):
    # pytest's own folders are closed to other users.
    folder = Path(tempfile.mkdtemp(prefix="a prefix "))
    folder.chmod(0o755)
    monkeypatch.setattr(Conda, "prefix", lambda *_: folder)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def start(sandbox, prefix, monkeypatch):
    """Start the script as a service with these keys, and return its server and data folder."""
    sandbox.write("smoke/_servers/own.sh", SCRIPT).chmod(0o600)
    with contextlib.ExitStack() as stack:
        # A shell cannot listen, so this holds the service's port for it.
        listener = stack.enter_context(socket.create_server((server.LOOPBACK, 0)))
        monkeypatch.setattr(server, "free_ports", lambda _: [listener.getsockname()[1]])

        def start(keys=""):
            command = '["sh", "${smoke}/_servers/own.sh"]'
            table = f'[services.own]\nconda = ["own"]\ncommand = {command}\nready = "up"\n'
            sandbox.append("matrix.toml", table + keys)
            project = Project(sandbox.root)
            tools = stack.enter_context(Toolchain(project))
            running = stack.enter_context(Pool(project, tools)).get("own")
            return running, Path(running.values["data"])

        yield start


def install(prefix, path, text):
    (prefix / path).parent.mkdir(parents=True, exist_ok=True)
    (prefix / path).write_text(text)


def environment(data):
    return dict(entry.split("=", 1) for entry in (data / "env").read_text().split("\0")[:-1])


def test_the_server_and_its_cells_are_told_the_prefix(start, prefix):
    running, data = start('env = { OWN_HOME = "${prefix}/share" }')
    assert environment(data)["OWN_HOME"] == f"{prefix}/share"
    with running.lease("cell") as access:
        assert access.values["prefix"] == str(prefix)


def test_the_packages_are_activated_and_the_services_own_env_wins(start, prefix):
    awkward = "a=b\n$(c) 'd'"
    install(prefix, "etc/conda/env_vars.d/a.json", json.dumps({"HEAP": "1g", "MODE": "slow"}))
    install(prefix, "etc/conda/activate.d/a.sh", 'export JAVA_HOME="$CONDA_PREFIX/jvm"; false')
    install(prefix, "etc/conda/activate.d/b.sh", f"echo hi; export TEXT={shlex.quote(awkward)}")
    found = environment(start('env = { MODE = "fast" }')[1])
    expected = {"JAVA_HOME": f"{prefix}/jvm", "TEXT": awkward, "HEAP": "1g", "MODE": "fast"}
    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize("unprivileged", [False, True])
def test_an_unprivileged_server_is_never_root_yet_reads_its_script_and_writes_its_data(
    start, unprivileged
):
    _, data = start(f"unprivileged = {json.dumps(unprivileged)}")
    expected = 65534 if unprivileged and os.geteuid() == 0 else os.geteuid()
    assert int((data / "user").read_text()) == expected


@pytest.mark.parametrize(("key", "cleans_up"), [("", False), ('stop_signal = "SIGTERM"', True)])
def test_a_server_is_killed_unless_it_names_a_signal(start, key, cleans_up):
    running, data = start(key)
    running.stop()
    assert (data / "stopped").exists() is cleans_up
