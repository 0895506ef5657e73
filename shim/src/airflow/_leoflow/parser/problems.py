"""Words an exception as a problem at a line of the author's code."""

import traceback
from typing import Any

from airflow._leoflow.refusal import Location, NotSupportedError, is_users
from airflow.sdk.log import redact

Entry = dict[str, Any]


def problem(kind: str, message: str, location: Location) -> Entry:
    return {"kind": kind, "message": message, **location._asdict()}


def from_error(error: BaseException, otherwise: Location) -> Entry:
    if isinstance(error, NotSupportedError):
        return problem("unsupported", error.reason, place(error, error.location))
    message = error.msg if isinstance(error, SyntaxError) else redact(str(error))
    return problem("error", f"{type(error).__name__}: {message}", place(error, otherwise))


def place(error: BaseException, otherwise: Location) -> Location:
    """Return the innermost line of the author's that the error passed through."""
    if isinstance(error, SyntaxError) and error.filename:
        return Location(error.filename, error.lineno or 1)
    frames = [pair for pair in traceback.walk_tb(error.__traceback__) if is_users(pair[0])]
    return Location(frames[-1][0].f_code.co_filename, frames[-1][1]) if frames else otherwise
