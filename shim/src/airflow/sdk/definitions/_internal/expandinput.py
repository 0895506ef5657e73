"""What a mapped task or group is given to expand over, and the checks on it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from airflow._leoflow import unknown
from airflow._leoflow.refusal import NO_SCHEDULER, refusal
from airflow.sdk.bases.xcom import XCOM_RETURN_KEY
from airflow.sdk.definitions._internal.mixins import ResolveMixin
from airflow.sdk.definitions.xcom_arg import XComArg


class ExpandInput(ResolveMixin):
    """Inside a mapped group it also stands for each mapped argument."""

    def __init__(self, value: Any) -> None:
        self.value = value
        for task, key in self.iter_references():
            if key != XCOM_RETURN_KEY:
                raise ValueError(f"cannot map over the XCom {key!r} of {task}, only its result")

    def iter_references(self) -> Iterator[tuple[Any, str]]:
        return XComArg.iter_xcom_references(self.value)

    def resolve(self, context: Any) -> Any:
        raise refusal("Expanding a mapped argument", NO_SCHEDULER)


def from_arguments(arguments: dict[str, Any], fixed: Collection[str]) -> ExpandInput:
    """The input of `expand`: a list of values for each argument."""
    if not arguments:
        raise TypeError("no arguments to expand against")
    refuse_repeats(arguments, fixed)
    for name, value in arguments.items():
        mappable = (ResolveMixin, Mapping, Sequence, unknown.Unknown)
        if isinstance(value, str) or not isinstance(value, mappable):
            raise ValueError(f"expand() cannot map {name!r} over a {type(value).__name__}")
    return ExpandInput(arguments)


def from_calls(calls: Any) -> ExpandInput:
    """The input of `expand_kwargs`: the arguments of each call."""
    listed = isinstance(calls, Sequence) and all(isinstance(c, XComArg | Mapping) for c in calls)
    if not listed and not isinstance(calls, XComArg | unknown.Unknown):
        raise TypeError(f"expected a task's result or a list of dicts, not {type(calls).__name__}")
    return ExpandInput(calls)


def refuse_repeats(arguments: Collection[str], fixed: Collection[str]) -> None:
    if repeated := sorted(set(arguments) & set(fixed)):
        raise TypeError(f"partial() has already given {', '.join(repeated)}")


def refuse_unknown(arguments: Collection[str], known: Collection[str] | None) -> None:
    """`known` is None for a function that takes any keyword."""
    if known is not None and (unexpected := sorted(set(arguments) - set(known))):
        raise TypeError(f"got an unexpected keyword argument {', '.join(map(repr, unexpected))}")


def keywords_of(function: Any) -> Collection[str] | None:
    import inspect

    parameters = inspect.signature(function).parameters
    return None if any(p.kind == p.VAR_KEYWORD for p in parameters.values()) else parameters
