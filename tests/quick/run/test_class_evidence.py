"""What a real pytest process records of a made-up provider, and the levels that follow."""

import json
import os
import socket
import subprocess
import sys

import pytest
from sandbox import REPOSITORY

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.lanes import LANES, OUTSIDE_SWEEP
from leoflow_compat.config.project import Project
from leoflow_compat.packages.distributions import Distribution
from leoflow_compat.run import class_evidence, events
from leoflow_compat.run.environment import IN_CELL
from leoflow_compat.system.supervisor import Finished

OTHER = '''
import ctypes, functools, os, socket, struct, sys, warnings
from airflow.sdk import BaseHook

ADDRESS = ("127.0.0.1", int(os.environ["PORT"]))

class OtherHook(BaseHook):
    conn_type = "acme"

    def __init__(self, *, connects=False):
        if connects:
            self.call()

    def call(self, times: int = 1):
        """Its docstring."""
        socket.create_connection(ADDRESS).close()

    def call_in_c(self):
        own = socket.socket()
        probe = struct.pack("H", 2) if sys.platform == "linux" else bytes([16, 2])
        address = probe + struct.pack("!H4s8x", ADDRESS[1], socket.inet_aton(ADDRESS[0]))
        assert ctypes.CDLL(None).connect(own.fileno(), address, len(address)) == 0

    async def call_later(self):
        self.call()

    def get_conn(self):
        return lambda: socket.create_connection(ADDRESS).close()

    def get_uri(self):
        return "acme://"

    def refuse(self):
        raise ValueError

    def warn(self):
        warnings.warn("old", stacklevel=2)

    def rows(self):
        yield 1

    def only_a_docstring(self):
        """Nothing."""

    @staticmethod
    def helper(): pass

    @functools.cached_property
    def region(self): pass

    def _private(self): pass
'''
# For each class: its level, its base, and a test of it, in which `Own` is the class.
CASES = {
    "Called": ("emulator", "Hook", "Own().call()"),
    "ThroughC": ("emulator", "Hook", "Own().call_in_c()"),
    "Awaited": ("emulator", "Hook", "asyncio.run(Own().call_later())"),
    "LazyClient": ("emulator", "Hook", "Own().get_conn()()"),
    "Extended": ("emulator", "Hook", "type('Mine', (Own,), {})().call()"),
    "InFixture": ("emulator", "Hook", "request.getfixturevalue('prepared')"),
    "Offline": ("unit tests", "Hook", "Own().get_uri()"),
    "AfterAnother": ("unit tests", "Hook", "OtherHook().call(); Own().get_uri()"),
    "Iterated": ("unit tests", "Hook", "assert list(Own().rows()) == [1]"),
    "Constructed": (None, "Hook", "Own(connects=True)"),
    "Mocked": (None, "Hook", "mock.create_autospec(Own)().call(); Own.call(mock.Mock())"),
    "Helpers": (None, "Hook", "Own().helper(); Own().region; Own()._private()"),
    "Raised": (None, "Hook", "pytest.raises(ValueError, Own().refuse)"),
    "Failed": (None, "Hook", "Own().call(); assert False"),
    "Skipped": (None, "Hook", "Own().call(); pytest.skip()"),
    "BadTeardown": (None, "Hook", "Own().call(); request.addfinalizer(lambda: 1 / 0)"),
    "Executed": ("emulator", "Operator", "Own(task_id='a').execute({})"),
    "NotExecuted": (None, "Operator", "Own(task_id='a').on_kill()"),
    "Poked": ("unit tests", "Sensor", "Own(task_id='a').execute({})"),
}
BASES = """
from airflow.sdk import BaseOperator, BaseSensorOperator
from other.hooks.other import OtherHook

class Hook(OtherHook):
    pass

class Operator(BaseOperator):
    def execute(self, context):
        OtherHook().call()

    def on_kill(self):
        OtherHook().call()

class Sensor(BaseSensorOperator):
    def poke(self, context):
        return True
"""
TESTS = """
import asyncio, inspect, os, pickle, pytest
from unittest import mock
from acme.hooks import acme
from other.hooks.other import OtherHook

@pytest.fixture
def prepared():
    acme.InFixture().call()

def test_unchanged():
    assert str(inspect.signature(OtherHook.call)) == "(self, times: int = 1)"
    assert OtherHook.call.__doc__ == "Its docstring." and not hasattr(OtherHook.call, "__wrapped__")
    assert inspect.getsource(OtherHook.get_uri).split() == [
        "def", "get_uri(self):", "return", '"acme://"'
    ]
    assert inspect.iscoroutinefunction(OtherHook.call_later)
    assert inspect.isgeneratorfunction(OtherHook.rows)
    assert pickle.loads(pickle.dumps(OtherHook().get_uri))() == "acme://"
    with pytest.warns(UserWarning) as warned:
        OtherHook().warn()
    assert warned[0].filename == __file__
    with pytest.raises(ValueError) as raised:
        OtherHook().refuse()
    assert str(raised.traceback[-1].statement).strip() == "raise ValueError"

@pytest.fixture
def nothing_opens():
    with mock.patch("builtins.open", None), mock.patch.dict(os.environ, clear=True):
        yield

def test_unchanged_by_mocks(nothing_opens):
    acme.Offline().get_uri()
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("provider")
    classes = "".join(f"\nclass {name}({base}): pass\n" for name, (_, base, _) in CASES.items())
    tests = "".join(
        f"\ndef test_{name}(request):\n    Own = acme.{name}\n    {body}\n"
        for name, (_, _, body) in CASES.items()
    )
    files = {
        "other/hooks/other.py": OTHER,
        "acme/hooks/acme.py": BASES + classes,
        "test_acme.py": TESTS + tests,
        "RECORD": "acme/hooks/acme.py,,",
    }
    for path, text in files.items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(text)
    return home


@pytest.fixture(scope="module", params=[(), ("-p", "xdist", "-n", "1")], ids=["alone", "xdist"])
def run(request, home, tmp_path_factory):
    """The log of classes and the outcomes. The second run loads the first one's bytecode."""
    work, outcomes = (tmp_path_factory.mktemp("logs") / name for name in ("work", "events"))
    with socket.create_server(("127.0.0.1", 0), backlog=100) as server:
        env = {
            "PYTHONPATH": os.pathsep.join(map(str, (IN_CELL, REPOSITORY / "shim/src", home))),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PORT": str(server.getsockname()[1]),
            "LEOFLOW_ADDRESSES": json.dumps([server.getsockname()]),
            "LEOFLOW_EVENTS": str(outcomes),
            "LEOFLOW_CLASSES": class_evidence.settings(work, ["acme", "other"], has_tests=True),
        }
        command = [sys.executable, "-m", "pytest", "-p", "leoflow_report", *request.param]
        done = subprocess.run(command, cwd=home, env=env, capture_output=True, text=True)
    finished = Finished(done.returncode, done.stdout + done.stderr)
    return work.read_text(), events.outcomes(outcomes.read_text(), finished, 1, str)


def levels(run, home, evidence, *, has_services):
    provider = Distribution("acme", "1", home)
    found = class_evidence.read(*run, provider, evidence, has_services=has_services)
    return {each.name: each.level for each in found}


def test_a_class_earns_a_level_only_by_its_own_work_in_a_test_that_passes(run, home):
    expected = {name: level for name, (level, _, _) in CASES.items() if level}
    assert levels(run, home, "emulator", has_services=True) == expected


def test_measuring_changes_no_test(run):
    failed = {each.name: each.message for each in run[1] if each.outcome == "failed"}
    assert set(failed) == {"test_acme.py::test_Failed", "test_acme.py::test_BadTeardown"}, failed
    assert len(run[1]) == len(CASES) + 2


@pytest.mark.parametrize(
    ("evidence", "has_services"), [("in process", False), ("imports only", True)]
)
def test_offline_work_has_the_cells_level_if_that_needs_no_service_or_is_weaker(
    run, home, evidence, has_services
):
    assert levels(run, home, evidence, has_services=has_services)["Offline"] == evidence


def test_another_process_never_loads_the_probes(run, home):
    code = "from other.hooks.other import OtherHook; OtherHook().get_uri()"
    env = {"PYTHONPATH": str(REPOSITORY / "shim/src"), "PORT": "1"}
    assert list(home.glob("other/hooks/__pycache__/*.pyc"))
    subprocess.run([sys.executable, "-c", code], cwd=home, env=env, check=True)


def test_only_the_release_that_goes_with_the_minor_is_measured():
    matrix = Project(REPOSITORY).matrix

    def is_measured(provider, lane):
        return class_evidence.is_measured(Cell(provider, matrix.minors["3.2"], lane), matrix)

    measured = [name for name, lane in LANES.items() if is_measured("postgres", lane)]
    assert measured == ["locked", "upstream", "sweep"]
    assert not is_measured("postgres", OUTSIDE_SWEEP)
    assert not is_measured("core", LANES["locked"])
