"""Errors for calls that need a scheduler or a database, each naming the line that made it."""

import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple, NoReturn

from airflow.sdk.exceptions import AirflowException

NO_DATABASE = "It needs Airflow's metadata database."
NO_SCHEDULER = "It needs Airflow's scheduler."
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
# Files that are an author's wherever they lie. The parser adds the one that it is given.
dag_files: set[str] = set()


class Location(NamedTuple):
    file: str
    line: int


class NotSupportedError(AirflowException, NotImplementedError):
    """A call needs a part of Airflow that a task's image does not have."""

    reason: str
    location: Location


class _RefusedAttributeError(NotSupportedError, AttributeError):
    """Providers ask with `hasattr` what a class of Airflow's can do, which must not fail."""


def is_users(frame: FrameType) -> bool:
    """Tell whether a frame runs a DAG author's code, as opposed to a library's."""
    file = frame.f_code.co_filename
    if file in dag_files:
        return True
    if frame.f_globals.get("__name__", "").startswith("airflow."):
        return False
    return not (is_standard(frame) or "site-packages" in file)


def is_standard(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return file.startswith((_STANDARD_LIBRARY, "<frozen ")) and "site-packages" not in file


def dag_line() -> Location:
    """Return the innermost line of the author's code that is running."""
    frame: FrameType | None = sys._getframe(1)
    outside_airflow = None
    while frame:
        location = Location(frame.f_code.co_filename, frame.f_lineno)
        if is_users(frame):
            return location
        if not frame.f_globals.get("__name__", "").startswith("airflow."):
            outside_airflow = outside_airflow or location
        frame = frame.f_back
    return outside_airflow or Location("<unknown>", 0)


def unsupported(feature: str, advice: str) -> str:
    return f"{feature} is not supported by Leoflow. {advice}".rstrip()


def refusal(
    feature: str, advice: str = "", kind: type[NotSupportedError] = NotSupportedError
) -> NotSupportedError:
    file, line = location = dag_line()
    reason = unsupported(feature, advice)
    error = kind(f"{file}:{line}: {reason}")
    error.reason, error.location = reason, location
    return error


def refused_function(feature: str, advice: str = "") -> Callable[..., NoReturn]:
    """Return a function that can be imported, and refuses when it is called."""

    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise refusal(feature, advice)

    return refuse


class _RefusedType(type):
    advice: str

    def __call__(cls, *args: Any, **kwargs: Any) -> NoReturn:
        raise refusal(cls.__name__, cls.advice)

    def __getattr__(cls, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise refusal(f"{cls.__name__}.{name}", cls.advice, _RefusedAttributeError)


class Refused(metaclass=_RefusedType):
    """Base of a class that serves imports, annotations and isinstance, and refuses other use."""

    advice = ""


class DatabaseModel(Refused):
    """Base of the classes that are rows of Airflow's metadata database."""

    advice = NO_DATABASE
