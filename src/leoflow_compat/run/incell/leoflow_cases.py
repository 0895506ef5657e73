"""A pytest plugin that turns each operator call listed in $LEOFLOW_CASES into a test.

It runs inside a cell, so it may import only the standard library, pytest and airflow.
"""

import importlib
import json
import os
import uuid
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pytest
from leoflow_runner import Outcome, error_names, run_operator

Call = dict[str, Any]


@cache
def _cases_by_file() -> dict[str, dict[str, list[Call]]]:
    listing = os.environ.get("LEOFLOW_CASES")
    files: dict[str, dict[str, list[Call]]] = {}
    for call in json.loads(Path(listing).read_bytes()) if listing else []:
        files.setdefault(call["file"], {}).setdefault(call["case"], []).append(call)
    return files


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if cases := _cases_by_file().get(f"{file_path.parent.name}/{file_path.name}"):
        return CaseFile.from_parent(parent, path=file_path, cases=cases)
    return None


class CaseFile(pytest.File):
    def __init__(self, *, cases: dict[str, list[Call]], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._cases = cases

    def collect(self) -> Iterator[pytest.Item]:
        for calls in self._cases.values():
            case = Case(calls)
            for position, call in enumerate(calls):
                yield CallTest.from_parent(self, name=call["task_id"], callobj=case.test(position))


class CallTest(pytest.Function):
    """A function, so that the folder's autouse fixtures apply, but one that points at its file."""

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.name


class Case:
    """Runs a case's calls in order and at most once, however their tests are picked.

    A test first runs whichever earlier calls this process has not, so `-k` may choose any of
    them. Each process has a ${name} of its own, so xdist may deal them out in any way.
    """

    def __init__(self, calls: list[Call]) -> None:
        self._calls = calls
        self._suffix = uuid.uuid4().hex[:8]
        self._xcoms: dict[str, Any] = {}
        self._passed = 0
        self._failure: BaseException | None = None

    def test(self, position: int) -> Any:
        return lambda: self._run_through(position)

    def _run_through(self, position: int) -> None:
        while self._passed <= position and self._failure is None:
            try:
                self._run(self._calls[self._passed])
                self._passed += 1
            except KeyboardInterrupt:
                raise
            # A timeout and some of Airflow's own errors are not Exceptions.
            except BaseException as error:
                self._failure = error
        if self._passed <= position and self._failure is not None:
            if self._passed < position:
                print(f"Not run: {self._calls[self._passed]['task_id']} comes first, and failed.")
            raise self._failure

    def _run(self, call: Call) -> None:
        namespace = os.environ["AIRFLOW_VAR_NAMESPACE"]
        text = json.dumps(call).replace("${namespace}", namespace)
        call = json.loads(text.replace("${name}", f"c{namespace}{self._suffix}"))
        # Outside the check: an operator that cannot be imported never meets an expected error.
        operator_class = getattr(importlib.import_module(call["module"]), call["name"])
        if not (expected := call["expect"].get("raises")):
            outcome = self._execute(operator_class, call)
            check_result(outcome.result, call["expect"])
            check_links(outcome.links, call["expect"].get("links", {}))
            return
        try:
            result = self._execute(operator_class, call).result
        except BaseException as error:
            if expected["name"] not in error_names(error) or expected["message"] not in str(error):
                print(f"Expected {expected['name']} with {expected['message']!r} in its message.")
                raise
        else:
            raise AssertionError(f"expected {expected['name']}, but it returned {result!r}")

    def _execute(self, operator_class: Any, call: Call) -> Outcome:
        outcome = run_operator(operator_class, call["task_id"], self._xcoms, **call["arguments"])
        self._xcoms[call["task_id"]] = outcome.xcom
        return outcome


def check_links(links: dict[str, str], expected: dict[str, str]) -> None:
    for name, part in expected.items():
        if part not in links.get(name, ""):
            raise AssertionError(f"expected a link {name!r} with {part!r}, but it made {links}")


def check_result(result: Any, expect: dict[str, Any]) -> None:
    """Compare as JSON: a tuple equals a list, but true is not 1, and 1 is not 1.0."""
    if "includes" in expect:
        wanted = expect["includes"]
        table = json.loads(result) if isinstance(result, str) else result
        if isinstance(table, dict):
            result = {key: table[key] for key in wanted if key in table}
    elif "returns" in expect:
        wanted = expect["returns"]
    else:
        return
    actual, expected = (json.dumps(each, sort_keys=True, default=str) for each in (result, wanted))
    if actual != expected:
        raise AssertionError(f"expected {expected}, but it returned {actual}")
