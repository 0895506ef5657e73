"""The pytest plugin for an author's own suite."""

import os
import sys
import sysconfig
import traceback
from collections.abc import Generator
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

import pytest
from leoflow_events import describe, emit

_SETUP = "(pytest's set-up)"


class InstalledFirst:
    """Finds the package where it is installed, even if pytest puts its sources on the path.

    Otherwise a module that the wheel leaves out would pass its tests.
    """

    def __init__(self, packages: list[str]) -> None:
        self._packages = packages
        self._site = sysconfig.get_path("purelib")

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self._site]) if name in self._packages else None


_finders: list[Any] = sys.meta_path
_finders.insert(_finders.index(PathFinder), InstalledFirst(os.environ["LEOFLOW_INSTALLED"].split()))
# Under `python -m pytest` or an editable install, tests can import helpers from the folder.
sys.path.append(os.getcwd())


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests() -> Generator[None, None, None]:
    """A conftest.py can import what the shim lacks, and that is a verdict."""
    try:
        yield
    except pytest.UsageError:
        raise
    except Exception as error:
        cause = error.__cause__ or error
        traceback.print_exception(cause)
        emit(_SETUP, "failed", fatal=True, **describe(cause))
        raise SystemExit(pytest.ExitCode.TESTS_FAILED) from None
    emit(_SETUP, "passed", counted=False)
