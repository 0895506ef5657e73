"""The wrapper around each operator's `__init__`, which fills in what its DAG and group give."""

import copy
import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from airflow.sdk.definitions._internal.contextmanager import DagContext, TaskGroupContext
from airflow.sdk.definitions.param import ParamsDict

_Init = TypeVar("_Init", bound=Callable[..., None])


def applied(init: _Init) -> _Init:
    """Fill the arguments that `init` names: from the task's defaults, its group's, its DAG's."""
    names, required = _parameters(init)

    @functools.wraps(init)
    def wrapper(self: Any, *args: Any, **kwargs: Any) -> None:
        if args:
            raise TypeError("Use keyword arguments when initializing operators")
        dag = kwargs.get("dag") or DagContext.get_current()
        group = kwargs.get("task_group") or (dag and TaskGroupContext.get_current(dag))
        defaults = {
            **getattr(dag, "default_args", {}),
            **getattr(group, "default_args", {}),
            **_mapping(kwargs.pop("default_args", None), "default_args"),
        }
        # Each task may change its params, at any depth, without changing another's.
        params = ParamsDict(copy.deepcopy(getattr(dag, "params", None) or None))
        params.update(ParamsDict(_mapping(kwargs.pop("params", None), "params")))
        params.update(ParamsDict(defaults.pop("params", None)))
        kwargs = {**{name: defaults[name] for name in names if name in defaults}, **kwargs}
        found = {"dag": dag, "task_group": group, "params": params}
        kwargs |= {name: value for name, value in found.items() if value}
        if missing := [name for name in required if name not in kwargs]:
            plural = "s" if len(missing) > 1 else ""
            raise TypeError(f"missing keyword argument{plural} {', '.join(map(repr, missing))}")

        outermost = "_constructed" not in vars(self)
        self._constructed = False
        init(self, **kwargs, default_args=defaults)
        if outermost:
            self._finish_construction()

    return cast(_Init, wrapper)


def keywords(operator: type) -> set[str]:
    """Return the names of all the arguments that an operator class takes."""
    inits = (vars(base)["__init__"] for base in operator.__mro__[:-1] if "__init__" in vars(base))
    return {name for init in inits for name in _parameters(init)[0]}


def _parameters(init: Any) -> tuple[tuple[str, ...], list[str]]:
    """Return the named parameters and the required ones. Importing inspect would slow start-up."""
    while hasattr(init, "__wrapped__"):
        init = init.__wrapped__
    code = init.__code__
    names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    positional = code.co_varnames[: code.co_argcount]
    optional = {*positional[len(positional) - len(init.__defaults__ or ()) :], "task_id"}
    return names, sorted(set(names) - optional - set(init.__kwdefaults__ or ()))


def _mapping(value: Any, name: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping | None):
        raise TypeError(f"{name} must be a mapping, not {type(value).__name__}")
    return value or {}
