"""The pytest plugin that lets a provider's own unit tests run outside Airflow's repository.

It has the fixtures that they expect there. It is the same on the shim and on real Airflow, and
neither has a metadata database: a test that asks for one is skipped.
"""

import gc
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timezone
from typing import Any

import leoflow_tests_common
import pytest

_MARKERS = (
    *("backend", "credential_file", "db_test", "enable_redact", "execution_timeout", "flaky"),
    *("external_python_operator", "need_serialized_dag", "non_db_test_override", "platform"),
    *("system", "virtualenv_operator"),
)
_ABSENT_FIXTURES = {
    "metadata database": (
        *("create_dummy_dag", "create_log_template", "create_task_instance", "dag_maker"),
        *("create_task_instance_of_operator", "session", "testing_dag_bundle"),
    ),
    "own task runner": ("create_runtime_ti", "mock_supervisor_comms", "run_task"),
}
_CHANGING = re.compile(
    r"0x[0-9a-f]{8,}|\b\d{14,}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[T ]\d\d:\d\d:\d\d\.\d{6}"
)

# Airflow's test database starts with a connection named NAME_default for each of these. Tests
# compare what they read with these values, and the cell lets nothing reach the hosts.
_DEFAULT_CONNECTIONS = {
    "aws": "aws://",
    "azure": "azure://",
    "databricks": "databricks://localhost",
    "druid_ingest": "druid://druid-overlord:8081?endpoint=druid/indexer/v1/task",
    "fs": "fs://?path=/",
    "ftp": "ftp://airflow:airflow@localhost:21",
    "google_cloud": "google-cloud-platform:///default",
    "hive_cli": "hive-cli://localhost:10000/default?use_beeline=true&auth=",
    "hiveserver2": "hiveserver2://localhost:10000/default",
    "http": "http://https%3A%2F%2Fwww.httpbin.org%2F",
    "kubernetes": "kubernetes://",
    "kylin": "kylin://ADMIN:KYLIN@localhost:7070",
    "livy": "livy://livy:8998",
    "metastore": "hive-metastore://localhost:9083?authMechanism=PLAIN",
    "mongo": "mongo://mongo:27017",
    "mssql": "mssql://localhost:1433",
    "mysql": "mysql://root@127.0.0.1:1/airflow",
    "oracle": "oracle://root:password@localhost:1521/schema",
    "pig_cli": "pig-cli:///default",
    "pinot_admin": "pinot://localhost:9000",
    "postgres": "postgres://postgres@127.0.0.1:1/airflow",
    "presto": "presto://localhost:3400/hive",
    "redis": '{"conn_type": "redis", "host": "redis", "port": 6379, "extra": {"db": 0}}',
    "sftp": "sftp://airflow@localhost:22?no_host_key_check=true",
    "spark": "spark://yarn?queue=root.default",
    "sqlite": "sqlite://default.db",
    "ssh": "ssh://localhost",
    "trino": "trino://localhost:3400/hive",
    "wasb": "wasb://",
}

# A conftest.py names it as a plugin, which pytest loads before it configures this one.
leoflow_tests_common.install()


def pytest_configure(config: pytest.Config) -> None:
    for name, connection in _DEFAULT_CONNECTIONS.items():
        os.environ[f"AIRFLOW_CONN_{name.upper()}_DEFAULT"] = connection
    for marker in _MARKERS:
        config.addinivalue_line("markers", f"{marker}: as in Airflow's repository")


def pytest_make_parametrize_id(val: object, argname: str) -> str | None:
    """Tests are matched by name, so a name must not hold a time, an address or a random id."""
    return argname if isinstance(val, str) and _CHANGING.search(val) else None


def pytest_collection_finish() -> None:
    # What is imported by now stays. Scanning a cloud SDK at each collection would double the time.
    gc.freeze()


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("backend"):
        pytest.skip("needs Airflow's metadata database on a server")


def _skipping(why: str) -> Any:
    return pytest.fixture(lambda: pytest.skip(f"needs Airflow's {why}"))


globals().update(
    {name: _skipping(why) for why, names in _ABSENT_FIXTURES.items() for name in names}
)


class _Waits:
    """Ends a test that sleeps after it was refused a connection: it would retry for minutes."""

    def __init__(self) -> None:
        self._guard = sys.modules["sitecustomize"]
        self.refusals_before = 0

    def guarded(self, sleep: Callable[..., Any]) -> Callable[..., Any]:
        def checked(seconds: float, *more: Any, **named: Any) -> Any:
            if seconds >= 0.1 and self._guard.refusals > self.refusals_before:
                pytest.fail("It waits for a server that is not there.")
            return sleep(seconds, *more, **named)

        return checked

    def start_test(self) -> None:
        self.refusals_before = self._guard.refusals


_waits = _Waits()
time.sleep = _waits.guarded(time.sleep)


def pytest_runtest_logstart() -> None:
    _waits.start_test()


@pytest.fixture
def create_connection_without_db(monkeypatch: pytest.MonkeyPatch) -> Callable[[Any], None]:
    def create(connection: Any) -> None:
        monkeypatch.setenv(f"AIRFLOW_CONN_{connection.conn_id.upper()}", connection.as_json())

    return create


@pytest.fixture
def sdk_connection_not_found() -> None:
    """With no database, a connection that is not in the environment is not found anyway."""


@pytest.fixture
def clean_dags_and_dagruns() -> None:
    """A database that is not there is empty."""


@pytest.fixture
def clean_dags_dagruns_and_dagbundles() -> None:
    """A database that is not there is empty."""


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


@pytest.fixture
def hook_lineage_collector(monkeypatch: pytest.MonkeyPatch) -> Iterator[Any]:
    """A task's own collector, which hooks have already looked up, made new and made to keep."""
    from airflow.sdk.lineage import HookLineageCollector, get_hook_lineage_collector

    collector = get_hook_lineage_collector()
    monkeypatch.setattr(collector, "__dict__", vars(HookLineageCollector()))
    kind, collector.__class__ = type(collector), HookLineageCollector
    yield collector
    collector.__class__ = kind


@pytest.fixture
def cleanup_providers_manager() -> None:
    """No test here changes which providers are installed."""
