"""Stands in for whatever a DAG takes from a provider, or from a package that is not installed."""

import datetime
import functools
import re
import sys
from types import FunctionType
from typing import Any, NoReturn

from airflow._leoflow.outline import OperatorOutline
from airflow._leoflow.refusal import is_users
from airflow._leoflow.unknown import Unknown
from airflow.sdk.bases.operator import BaseOperator
from airflow.sdk.bases.sensor import BaseSensorOperator
from airflow.sdk.definitions.taskgroup import TaskGroup

_OPERATOR = re.compile(r".*(\.(operators|sensors|transfers)\..*\b[A-Z]\w*|Operator|Sensor)")


class UnknownValueError(Exception):
    """The shape of the DAG depends on a value that the parser does not have."""


class Placeholder(Unknown, datetime.tzinfo):
    """Can be called, indexed and passed around. Deciding anything by it is an error.

    It is a tzinfo because `datetime(..., tzinfo=pendulum.timezone(...))` accepts nothing else.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return f"<{self._name}>"

    def __format__(self, spec: str) -> str:
        return repr(self)

    def __deepcopy__(self, memo: object) -> "Placeholder":
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name == "partial" and _OPERATOR.fullmatch(self._name):
            return operator_class(self._name).partial
        return Placeholder(f"{self._name}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if "task_id" in kwargs and self._name.rpartition(".")[2][:1].isupper():
            return operator_class(self._name)(**kwargs)
        if self._name.endswith("TaskGroup"):
            return TaskGroup(kwargs.get("group_id", "group"), add_suffix_on_collision=True)
        if len(args) == 1 and not kwargs and isinstance(args[0], FunctionType | type):
            return args[0]  # It is used as a decorator.
        return Placeholder(f"{self._name}()")

    def __mro_entries__(self, bases: object) -> tuple[type]:
        if _OPERATOR.fullmatch(self._name):
            return (operator_class(self._name),)
        return (type("UnknownBase", (_UnknownBase,), {}),)

    def __bool__(self) -> bool:
        return self._undecidable() if is_users(sys._getframe(1)) else True

    def _undecidable(self, *args: object) -> NoReturn:
        raise UnknownValueError(
            f"The DAG file needs the value of {self._name} while it loads, and the parser does not "
            "have it. Move that code into a task."
        )

    def _derived(self, *args: object) -> "Placeholder":
        return self

    def _no_offset(self, moment: object) -> datetime.timedelta:
        return datetime.timedelta()

    def _ignore(self, *args: object) -> None: ...

    __iter__ = __len__ = __contains__ = __int__ = __float__ = __index__ = _undecidable
    __lt__ = __le__ = __gt__ = __ge__ = __instancecheck__ = __fspath__ = _undecidable
    __rshift__ = __rrshift__ = __lshift__ = __rlshift__ = _undecidable
    __getitem__ = __enter__ = __neg__ = __or__ = __ror__ = __and__ = __mod__ = _derived
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = _derived
    __exit__ = __setitem__ = tzname = _ignore
    utcoffset = dst = _no_offset

    def __eq__(self, other: object) -> bool:
        return self._undecidable() if is_users(sys._getframe(1)) else self is other

    __hash__ = object.__hash__


class _UnknownBase:
    def __init__(self, *args: Any, **kwargs: Any) -> None: ...

    def __init_subclass__(cls, **kwargs: Any) -> None: ...

    def __getattr__(self, name: str) -> Any:
        return Placeholder(type(self).__name__).__getattr__(name)


@functools.cache
def operator_class(path: str) -> type[BaseOperator]:
    module, _, name = path.rpartition(".")
    bases = (OperatorOutline, BaseSensorOperator) if ".sensors." in path else (OperatorOutline,)
    return type(name, bases, {"__module__": module})
