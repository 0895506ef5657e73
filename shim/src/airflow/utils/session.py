"""Importable, as providers decorate methods with it. Opening a session is refused."""

import functools
from collections.abc import Callable
from typing import Any

from airflow._leoflow.refusal import NO_DATABASE, refusal, refused_function

NEW_SESSION = None
create_session = refused_function("A database session", NO_DATABASE)


def provide_session(func: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(func)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if kwargs.get("session") is None:
            raise refusal(func.__qualname__, NO_DATABASE)
        return func(*args, **kwargs)

    return wrapper
