import functools
from collections.abc import Callable
from typing import Any

from airflow.sdk.bases.decorator import KeywordParameters as KeywordParameters
from airflow.sdk.bases.decorator import determine_kwargs as determine_kwargs
from airflow.sdk.execution_time.context import (
    AIRFLOW_VAR_NAME_FORMAT_MAPPING as AIRFLOW_VAR_NAME_FORMAT_MAPPING,
)
from airflow.sdk.execution_time.context import DEFAULT_FORMAT_PREFIX as DEFAULT_FORMAT_PREFIX
from airflow.sdk.execution_time.context import context_to_airflow_vars as context_to_airflow_vars


def make_kwargs_callable(func: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function that hands on only the keywords that `func` takes."""

    @functools.wraps(func)
    def call(*args: Any, **kwargs: Any) -> Any:
        return func(*args, **determine_kwargs(func, args, kwargs))

    return call
