"""`@task_group`: a function whose tasks make a group."""

import copy
import functools
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, overload

from airflow.sdk.definitions._internal import expandinput
from airflow.sdk.definitions.taskgroup import MappedTaskGroup, TaskGroup

_P = ParamSpec("_P")


class _TaskGroupFactory(Generic[_P]):
    def __init__(self, function: Callable[_P, Any], tg_kwargs: dict[str, Any]) -> None:
        expandinput.refuse_unknown(tg_kwargs, expandinput.keywords_of(TaskGroup))
        self.function: Callable[..., Any] = function
        self.tg_kwargs = {"group_id": function.__name__, **tg_kwargs}
        self.partial_kwargs: dict[str, Any] = {}

    def __call__(self, *args: _P.args, **kwargs: _P.kwargs) -> Any:
        return self._fill(self._group(TaskGroup), *args, **kwargs)

    def override(self, **kwargs: Any) -> "_TaskGroupFactory[_P]":
        twin = copy.copy(self)
        twin.tg_kwargs = {**self.tg_kwargs, **kwargs}
        return twin

    def partial(self, **kwargs: Any) -> "_TaskGroupFactory[_P]":
        expandinput.refuse_unknown(kwargs, expandinput.keywords_of(self.function))
        expandinput.refuse_repeats(kwargs, self.partial_kwargs)
        twin = copy.copy(self)
        twin.partial_kwargs = {**self.partial_kwargs, **kwargs}
        return twin

    def expand(self, **kwargs: Any) -> Any:
        expandinput.refuse_unknown(kwargs, expandinput.keywords_of(self.function))
        return self._mapped(expandinput.from_arguments(kwargs, self.partial_kwargs), list(kwargs))

    def expand_kwargs(self, kwargs: Any) -> Any:
        names = expandinput.keywords_of(self.function)
        if names is None:
            raise TypeError("expand_kwargs() cannot map a group whose function takes **kwargs")
        return self._mapped(expandinput.from_calls(kwargs), list(names))

    def loop(self, *, max_iterations: int, until: Callable[..., Any] | None = None) -> TaskGroup:
        from airflow.sdk.definitions._internal.loop import LoopTaskGroup

        group: LoopTaskGroup = self._group(LoopTaskGroup, max_iterations=max_iterations)
        self._fill(group, **self.partial_kwargs)
        group.add_gate(until)
        return group

    def _mapped(self, expand_input: expandinput.ExpandInput, names: list[str]) -> Any:
        group = self._group(MappedTaskGroup, expand_input=expand_input)
        return self._fill(group, **{**dict.fromkeys(names, expand_input), **self.partial_kwargs})

    def _group(self, kind: type[TaskGroup], **more: Any) -> Any:
        described = {"tooltip": self.function.__doc__ or "", "doc_md": self.function.__doc__}
        return kind(**{**described, **self.tg_kwargs, "add_suffix_on_collision": True, **more})

    def _fill(self, group: TaskGroup, /, *args: Any, **kwargs: Any) -> Any:
        """What the function returns, if anything, takes the edges in place of the group."""
        with group:
            result = self.function(*args, **kwargs)
        return group if result is None else result


@overload
def task_group(python_callable: Callable[_P, Any]) -> _TaskGroupFactory[_P]: ...
@overload
def task_group(
    python_callable: str | None = None, **tg_kwargs: Any
) -> Callable[[Callable[_P, Any]], _TaskGroupFactory[_P]]: ...
def task_group(python_callable: Any = None, **tg_kwargs: Any) -> Any:
    decorate = functools.partial(_TaskGroupFactory, tg_kwargs=tg_kwargs)
    return decorate(python_callable) if callable(python_callable) else decorate
