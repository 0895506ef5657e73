"""The pytest plugin that lets a provider's own unit tests run outside Airflow's repository.

They expect a `tests_common` package that is not usable from an index. This supplies the part that
needs no metadata database, and it is the same on the shim and on real Airflow.
"""

import contextlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from datetime import datetime, timezone
from types import ModuleType
from typing import Any
from unittest import mock

import pytest
from packaging.version import Version

_UTILS = "tests_common.test_utils"

# Airflow's test database starts with these. Tests only read them.
_DEFAULT_CONNECTIONS: dict[str, dict[str, Any]] = {
    "http": {"host": "http://127.0.0.1/"},
    "mysql": {"host": "127.0.0.1", "port": 1, "login": "root", "schema": "airflow"},
    "redis": {"host": "redis", "port": 6379, "extra": {"db": 0}},
    "sqlite": {"host": "default.db"},
}


def pytest_configure(config: pytest.Config) -> None:
    for kind, fields in _DEFAULT_CONNECTIONS.items():
        os.environ[f"AIRFLOW_CONN_{kind.upper()}_DEFAULT"] = json.dumps(
            {"conn_type": kind, **fields}
        )
    for marker in ("backend", "db_test"):
        config.addinivalue_line("markers", f"{marker}: as in Airflow's repository")


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("backend"):
        pytest.skip("needs Airflow's metadata database on a server")


@pytest.fixture
def create_connection_without_db(monkeypatch: pytest.MonkeyPatch) -> Callable[[Any], None]:
    def create(connection: Any) -> None:
        monkeypatch.setenv(f"AIRFLOW_CONN_{connection.conn_id.upper()}", connection.as_json())

    return create


@pytest.fixture
def create_dag_without_db() -> Any:
    from airflow.sdk import DAG

    return DAG


@pytest.fixture
def create_task_of_operator() -> Callable[..., Any]:
    from airflow.sdk import DAG

    def create(operator: Callable[..., Any], *, dag_id: str, **arguments: Any) -> Any:
        with DAG(dag_id, start_date=datetime(2020, 1, 1, tzinfo=timezone.utc)):
            # The tests make sensors with it, and count on a short timeout.
            return operator(**{"timeout": 2} | arguments)

    return create


class _Response:
    """As much of an aiohttp response as the tests read."""

    def __init__(self, *, status: int, method: str, url: str, **more: Any) -> None:
        self.status, self.method, self.url = status, method, url
        self.reason = more.get("reason", "OK")
        self.headers = more.get("headers", {})
        self._payload = more.get("payload")

    async def json(self) -> Any:
        return self._payload

    async def text(self) -> str:
        return json.dumps(self._payload)

    def raise_for_status(self) -> None:
        if self.status >= 400:
            error = sys.modules["aiohttp"].ClientResponseError
            request = mock.Mock(method=self.method, real_url=self.url)
            raise error(request, (), status=self.status, message=self.reason)


def _hook_without_a_server(hook_class: Any) -> Any:
    hook = hook_class()
    hook.get_conn = mock.MagicMock()
    return hook


def _assert_same_words(first: str, second: str) -> None:
    assert first.split() == second.split()


@contextlib.contextmanager
def _configured(options: dict[tuple[str, str], str]) -> Iterator[None]:
    env = {f"AIRFLOW__{section}__{key}".upper(): value for (section, key), value in options.items()}
    with mock.patch.dict(os.environ, env):
        yield


def _version() -> tuple[int, ...]:
    import airflow

    return Version(airflow.__version__).release


def _by_version(name: str) -> Any:
    if at_least := re.fullmatch(r"AIRFLOW_V_([\d_]+)_PLUS", name):
        return _version() >= tuple(map(int, at_least[1].split("_")))
    if name == "NOTSET":
        from airflow.sdk.definitions._internal.types import NOTSET

        return NOTSET
    if name == "timezone":
        import airflow.sdk

        return airflow.sdk.timezone
    raise AttributeError(name)


_MODULES: dict[str, dict[str, Any]] = {
    "tests_common": {},
    "tests_common.pytest_plugin": {},
    _UTILS: {},
    f"{_UTILS}.aiohttp": {"MockAiohttpClientResponse": _Response},
    f"{_UTILS}.asserts": {"assert_equal_ignore_multiple_spaces": _assert_same_words},
    f"{_UTILS}.common_sql": {"mock_db_hook": _hook_without_a_server},
    f"{_UTILS}.compat": {"__getattr__": _by_version},
    f"{_UTILS}.config": {"conf_vars": _configured},
    f"{_UTILS}.version_compat": {
        "__getattr__": _by_version,
        "get_base_airflow_version_tuple": _version,
    },
}
for _name, _contents in _MODULES.items():
    sys.modules[_name] = ModuleType(_name)
    vars(sys.modules[_name]).update(_contents, __path__=[], __doc__="PYTEST_DONT_REWRITE")
