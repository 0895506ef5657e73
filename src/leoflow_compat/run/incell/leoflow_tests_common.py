"""The `tests_common` package that providers' unit tests import, which no index offers.

It has the helpers that need no metadata database. The others can be imported, and fail the test
that calls them, so that the rest of its module still runs.
"""

import asyncio
import contextlib
import json
import os
import pkgutil
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from importlib import metadata
from types import ModuleType
from typing import Any, NoReturn
from unittest import mock

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

_STANDARD = "airflow.providers.standard"
_OF_AIRFLOW = {
    "BaseHook": "airflow.sdk:BaseHook",
    "BaseOperator": "airflow.sdk:BaseOperator",
    "BashOperator": f"{_STANDARD}.operators.bash:BashOperator",
    "Context": "airflow.sdk:Context",
    "DateTimeSensor": f"{_STANDARD}.sensors.date_time:DateTimeSensor",
    "EmptyOperator": f"{_STANDARD}.operators.empty:EmptyOperator",
    "GenericTransfer": "airflow.providers.common.sql.operators.generic_transfer:GenericTransfer",
    "NOTSET": "airflow.sdk.definitions._internal.types:NOTSET",
    "PokeReturnValue": "airflow.sdk:PokeReturnValue",
    "PythonOperator": f"{_STANDARD}.operators.python:PythonOperator",
    "TriggerRule": "airflow.sdk:TriggerRule",
    "XCOM_RETURN_KEY": "airflow.sdk.bases.xcom:BaseXCom.XCOM_RETURN_KEY",
    "timezone": "airflow.sdk.timezone",
}


def needs_database(*args: Any, **kwargs: Any) -> NoReturn:
    pytest.fail("It needs Airflow's metadata database.", pytrace=False)


def needs_supervisor(*args: Any, **kwargs: Any) -> NoReturn:
    pytest.fail("It needs Airflow's own task runner.", pytrace=False)


class _OfTheScheduler:
    """A class of Airflow's serialised DAGs, which only its database holds."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return needs_database


class _Response:
    """As much of an aiohttp response as the tests read."""

    def __init__(self, *, status: int = 200, method: str = "GET", url: str = "", **more: Any):
        self.status, self.method, self.url = status, method, url
        self.reason = more.get("reason", "OK")
        self.headers = more.get("headers", {})
        self._payload = more.get("payload")

    async def json(self, **options: Any) -> Any:
        return self._payload

    async def text(self) -> str:
        return json.dumps(self._payload)

    def raise_for_status(self) -> None:
        if self.status >= 400:
            error = sys.modules["aiohttp"].ClientResponseError
            request = mock.Mock(method=self.method, real_url=self.url)
            raise error(request, (), status=self.status, message=self.reason)


def _hook_without_a_server(hook_class: Any, conn_params: Mapping[str, Any] | None = None) -> Any:
    from airflow.models import Connection

    fields = {"login": "login", "password": "password", "host": "host", "schema": "schema"}
    connection = Connection(**fields | {"port": 1234, **(conn_params or {})})

    def get_connection(cls: Any, conn_id: str) -> Any:
        cls.connection_invocations += 1
        return connection

    members = {
        "conn_name_attr": "test_conn_id",
        "connection_invocations": 0,
        "get_connection": classmethod(get_connection),
        "get_conn": mock.MagicMock(),
    }
    return type(hook_class.__name__, (hook_class,), members)()


def _assert_same_words(first: str, second: str) -> None:
    assert first.split() == second.split()


@contextlib.contextmanager
def _environment(values: Mapping[str, str | None]) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        for name, value in values.items():
            patch.delenv(name, raising=False)
            if value is not None:
                patch.setenv(name, str(value))
        yield


def _configured(options: Mapping[tuple[str, str], str | None]) -> Any:
    names = (f"AIRFLOW__{section.replace('.', '_')}__{key}".upper() for section, key in options)
    return _environment(dict(zip(names, options.values(), strict=True)))


def _read(*path: str, mode: str = "r", encoding: str | None = "utf-8") -> Any:
    with open(os.path.join(*path), mode, encoding=encoding) as file:
        return file.read()


def _events(trigger: Any) -> list[Any]:
    async def collect() -> list[Any]:
        return [event async for event in trigger.run()]

    return asyncio.run(collect())


def _lowest_airflow(provider: str) -> tuple[int, ...]:
    required = map(Requirement, metadata.requires(provider) or ())
    bounds = (s for each in required if each.name == "apache-airflow" for s in each.specifier)
    return next(Version(bound.version).release for bound in bounds if bound.operator == ">=")


@pytest.fixture
def collect_queue_param_deprecation_warning() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The `queue` parameter is deprecated")
        yield


def _mock_operator(name: str) -> Any:
    from airflow.sdk import BaseOperator

    if name != "MockOperator":
        return _absent(name)

    class MockOperator(BaseOperator):  # type: ignore[misc]
        template_fields = ("arg1", "arg2")

        def __init__(self, arg1: str = "", arg2: str = "", **options: Any) -> None:
            super().__init__(**options)
            self.arg1, self.arg2 = arg1, arg2

        def execute(self, context: Any) -> None: ...

    return MockOperator


def _remove_task_decorator(*args: Any, **kwargs: Any) -> Any:
    remove = pkgutil.resolve_name(
        "airflow.sdk.definitions._internal.decorators:remove_task_decorator"
    )
    return remove(*args, **kwargs)


def _version() -> tuple[int, ...]:
    import airflow

    return Version(airflow.__version__).release


def _by_version(name: str) -> Any:
    if at_least := re.fullmatch(r"AIRFLOW_V_([\d_]+)_PLUS", name):
        return _version() >= tuple(map(int, at_least[1].split("_")))
    if exactly := re.fullmatch(r"AIRFLOW_V_([\d_]+)", name):
        return _version() == tuple(map(int, exactly[1].split("_")))
    if name in ("DagSerialization", "OperatorSerialization"):
        return _OfTheScheduler()
    return pkgutil.resolve_name(_OF_AIRFLOW[name]) if name in _OF_AIRFLOW else _absent(name)


def _absent(name: str) -> NoReturn:
    raise AttributeError(name)


def _all(helper: Callable[..., Any]) -> dict[str, Any]:
    """A module in which every public name is this helper."""
    return {
        "__getattr__": lambda name: _absent(name) if name.startswith(("_", "pytest")) else helper
    }


def _database_helper(name: str) -> Any:
    # Tests empty the database before they start, and one that is not there is empty.
    if name.startswith("clear_"):
        return lambda *args, **kwargs: None
    return _all(needs_database)["__getattr__"](name)


_HELPERS: dict[str, dict[str, Any]] = {
    "aiohttp": {"MockAiohttpClientResponse": _Response},
    "asserts": {"assert_equal_ignore_multiple_spaces": _assert_same_words},
    "common_msg_queue": {
        "collect_queue_param_deprecation_warning": collect_queue_param_deprecation_warning,
        "mark_common_msg_queue_test": lambda test: test,
    },
    "common_sql": {"mock_db_hook": _hook_without_a_server},
    "compat": {"__getattr__": _by_version, "connection_as_json": lambda each: each.as_json()},
    "config": {"conf_vars": _configured, "env_vars": _environment},
    "dag": _all(needs_database),
    "db": {"__getattr__": _database_helper},
    "file_loading": {
        "load_file_from_resources": _read,
        "load_json_from_resources": lambda *path: json.loads(_read(*path)),
    },
    "in_process_taskrun": _all(needs_supervisor),
    "markers": {"skip_if_force_lowest_dependencies_marker": lambda test: test},
    "mock_context": _all(needs_database),
    "mock_operators": {"__getattr__": _mock_operator},
    "operators": {},
    "operators.run_deferrable": {"run_trigger": _events, **_all(needs_supervisor)},
    "providers": {"get_provider_min_airflow_version": _lowest_airflow},
    "taskinstance": _all(needs_database),
    "version_compat": {
        "__getattr__": _by_version,
        "get_base_airflow_version_tuple": _version,
        "remove_task_decorator": _remove_task_decorator,
    },
}


def install() -> None:
    modules: dict[str, dict[str, Any]] = {
        "tests_common": {"RUNNING_TESTS_AGAINST_AIRFLOW_PACKAGES": True},
        "tests_common.pytest_plugin": {"DagMaker": Any},
        "tests_common.test_utils": {},
        **{f"tests_common.test_utils.{name}": helpers for name, helpers in _HELPERS.items()},
    }
    for name, contents in modules.items():
        module = sys.modules[name] = ModuleType(name, "PYTEST_DONT_REWRITE")
        vars(module).update(contents, __path__=[])
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)
