"""Turns the events that a cell's process wrote, and how it ended, into its tests' outcomes."""

import json
import signal
from collections.abc import Callable

from leoflow_compat.errors import CompatError
from leoflow_compat.results.result import WHOLE_RUN, TestOutcome
from leoflow_compat.system.supervisor import Finished
from leoflow_compat.text import last_lines

_PYTEST_ENDED_NORMALLY = (0, 1, 5)
_PYTEST_MISUSED = (3, 4)


def outcomes(
    text: str, finished: Finished, limit: int, redact: Callable[[str], str]
) -> list[TestOutcome]:
    # A conftest.py that cannot be imported has this status too, but may be the shim's fault.
    if finished.status in _PYTEST_MISUSED and "while loading conftest" not in finished.output:
        raise CompatError(f"pytest could not start:\n{last_lines(finished.output, 4)}")
    # A line with no newline after it was cut short by the end of the process.
    events = {event["name"]: event for event in map(json.loads, text.split("\n")[:-1])}
    unfinished = [name for name, event in events.items() if event["outcome"] == "started"]
    has_failed = any(event["outcome"] == "failed" for event in events.values())
    is_abnormal = finished.status not in _PYTEST_ENDED_NORMALLY
    if unfinished or is_abnormal or (finished.status == 1 and not has_failed):
        message = _why_it_ended(finished, limit)
        for name in unfinished or [WHOLE_RUN]:
            events[name] = {"name": name, "outcome": "failed", "message": message, "fatal": True}
    return [TestOutcome.model_validate(_redacted(events[name], redact)) for name in sorted(events)]


def _redacted(value: object, redact: Callable[[str], str]) -> object:
    if isinstance(value, dict):
        return {key: _redacted(item, redact) for key, item in value.items()}
    return redact(value) if isinstance(value, str) else value


def _why_it_ended(finished: Finished, limit: int) -> str:
    if finished.status is None:
        return f"Hung: stopped after {limit} s (limits.cell)."
    if finished.status < 0:
        return f"The interpreter crashed: {signal.strsignal(-finished.status)}."
    said = last_lines(finished.output, 8)
    return f"The interpreter exited early with status {finished.status}.\n{said}"
