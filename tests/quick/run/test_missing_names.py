"""Where a cell says that a missing name belongs."""

import runpy

import pytest

from leoflow_compat.run.environment import IN_CELL

describe = runpy.run_path(str(IN_CELL / "leoflow_events.py"))["describe"]


@pytest.mark.parametrize(
    ("module", "file"),
    [
        ("airflow.providers_manager", "shim/src/airflow/providers_manager.py"),
        ("airflow.providers.http.hooks.http", None),
    ],
)
def test_only_what_is_under_airflow_providers_is_a_providers(module, file):
    error = ImportError(f"cannot import name 'Gone' from '{module}'")
    assert describe(error).get("missing", {}).get("shim_file") == file
