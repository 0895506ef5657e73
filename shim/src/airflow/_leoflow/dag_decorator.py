"""The type of `@dag`, for type checkers. It takes DAG's own options, with or without the id."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, Protocol, overload

from airflow.sdk.definitions.dag import DAG

_All = ParamSpec("_All")
_Rest = ParamSpec("_Rest")
_Own = ParamSpec("_Own")


class _Decorator(Protocol):
    def __call__(self, function: Callable[_Own, Any], /) -> Callable[_Own, DAG]: ...


class _DagDecorator(Protocol[_All, _Rest]):
    @overload
    def __call__(self, function: Callable[_Own, Any], /) -> Callable[_Own, DAG]: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, *args: _All.args, **kwargs: _All.kwargs) -> _Decorator: ...
    @overload
    def __call__(self, *args: _Rest.args, **kwargs: _Rest.kwargs) -> _Decorator: ...


def typed_like(
    whole: Callable[_All, DAG], rest: Callable[Concatenate[str, _Rest], DAG], decorator: Any
) -> _DagDecorator[_All, _Rest]:
    typed: _DagDecorator[_All, _Rest] = decorator
    return typed
