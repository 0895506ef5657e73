"""What a task's function takes and returns."""

import functools
from collections.abc import Callable, Collection, Mapping
from typing import Any


def is_async_callable(func: Any) -> bool:
    import inspect

    while isinstance(func, functools.partial):
        func = func.func
    candidates = (func, inspect.unwrap(func), getattr(func, "__call__", None))  # noqa: B004
    return any(map(inspect.iscoroutinefunction, candidates))


def determine_kwargs(
    func: Callable[..., Any], args: Collection[Any], kwargs: Mapping[str, Any]
) -> Mapping[str, Any]:
    """Return the part of `kwargs` that `func` takes."""
    import inspect

    parameters = list(inspect.signature(func).parameters.values())
    for taken in parameters[: len(args)]:
        if taken.name in kwargs and taken.kind < taken.KEYWORD_ONLY:
            raise ValueError(f"{taken.name!r} is passed by position, but is a key of the context")
    if any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
        return kwargs
    return {p.name: kwargs[p.name] for p in parameters if p.name in kwargs}


class KeywordParameters:
    def __init__(self, kwargs: Mapping[str, Any]) -> None:
        self._kwargs = kwargs

    @classmethod
    def determine(
        cls, func: Callable[..., Any], args: Collection[Any], kwargs: Mapping[str, Any]
    ) -> "KeywordParameters":
        return cls(determine_kwargs(func, args, kwargs))

    def unpacking(self) -> Mapping[str, Any]:
        return self._kwargs


def checked_kwargs(
    function: Any,
    args: Collection[Any],
    kwargs: Mapping[str, Any],
    defaults: Mapping[str, Any],
    context_keys: Collection[str],
) -> dict[str, Any]:
    """Add the `default_args` that the function names, and check that the call will fit."""
    import inspect

    signature = inspect.signature(function)
    given = signature.bind_partial(*args, **kwargs).arguments
    added = {
        name: defaults[name]
        for name in signature.parameters.keys() & defaults.keys() - given.keys()
    }
    for name, parameter in signature.parameters.items():
        required = parameter.default is parameter.empty
        if name in context_keys:
            if not required and parameter.default is not None:
                raise ValueError(f"{name!r} comes from the context, so its default must be None")
        elif required and name not in {*given, *added} and not str(parameter).startswith("*"):
            raise TypeError(f"missing a required argument: {name!r}")
    return {**kwargs, **added}


def returns_mapping(function: Any) -> bool:
    annotation: Any = getattr(function, "__annotations__", {}).get("return")
    if isinstance(annotation, str):
        try:
            annotation = eval(annotation, getattr(function, "__globals__", {}))  # As typing does.
        except (NameError, TypeError, SyntaxError, AttributeError):
            return False
    # Annotated[dict[str, int], ...] has two layers.
    while hasattr(annotation, "__origin__"):
        annotation = annotation.__origin__
    return isinstance(annotation, type) and issubclass(annotation, Mapping)


def takes_self(function: Any) -> bool:
    """Tell a method that is not bound yet. Importing inspect would slow start-up."""
    if hasattr(function, "__self__"):
        return False
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return code is not None and "self" in code.co_varnames[: code.co_argcount]
