"""The pytest plugin that turns a cell's tests into events."""

import os
from collections.abc import Generator
from typing import Any

import pytest
from leoflow_events import describe, emit
from leoflow_work import recorder

_KEPT_OUTPUT = 20_000
# Under xdist the controller hears every report, so the workers stay silent.
_IS_WORKER = "PYTEST_XDIST_WORKER" in os.environ
_failed: set[str] = set()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "departure(why): fails on real Airflow because the shim departs from it"
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, Any]:
    report = yield
    if recorder and call.when == "call":
        recorder.finish_test(item.nodeid)
    report.leoflow = describe(call.excinfo.value) if call.excinfo and report.failed else {}
    if marker := item.get_closest_marker("departure"):
        report.leoflow["departure"] = " ".join(map(str, marker.args)) or "no reason is given"
    report.sections = [(title, text[-_KEPT_OUTPUT:]) for title, text in report.sections]
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report() -> Generator[None, Any, Any]:
    report = yield
    if report.failed and (call := getattr(report, "call", None)):
        error = call.excinfo.value
        wrapped = isinstance(error, pytest.Collector.CollectError) and error.__cause__
        report.leoflow = describe(wrapped or error)
    return report


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if not report.passed:
        _record(report)


def pytest_runtest_logstart(nodeid: str) -> None:
    if recorder:
        recorder.start_test()
    if not _IS_WORKER:
        emit(nodeid, "started")


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.when == "call" or not report.passed:
        _record(report)


def _record(report: pytest.TestReport | pytest.CollectReport) -> None:
    # A test's first failure is the one that explains it.
    if _IS_WORKER or report.nodeid in _failed:
        return
    details: dict[str, Any] = {"seconds": round(getattr(report, "duration", 0), 3)}
    if report.failed:
        _failed.add(report.nodeid)
    if not report.passed:
        why = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
        details["message"] = why[-2000:]
    emit(report.nodeid, report.outcome, **(details | getattr(report, "leoflow", {})))
