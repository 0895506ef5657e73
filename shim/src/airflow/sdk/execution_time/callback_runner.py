"""Calls a task's function. A generator's result is its return value, as on Airflow."""

import inspect
from collections.abc import Callable
from types import GeneratorType, SimpleNamespace
from typing import Any


def create_executable_runner(
    func: Callable[..., Any], outlet_events: Any = None, *, logger: Any = None
) -> SimpleNamespace:
    def run(*args: Any, **kwargs: Any) -> Any:
        result = func(*args, **kwargs)
        # A generator that a plain function returns is its result, and is left unread.
        while isinstance(result, GeneratorType) and inspect.isgeneratorfunction(func):
            try:
                next(result)
            except StopIteration as end:
                return end.value
        return result

    return SimpleNamespace(run=run)


def create_async_executable_runner(
    func: Callable[..., Any], outlet_events: Any = None, *, logger: Any = None
) -> SimpleNamespace:
    return SimpleNamespace(run=func)
