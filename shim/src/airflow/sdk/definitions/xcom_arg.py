import itertools
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from airflow.sdk.bases.xcom import XCOM_RETURN_KEY
from airflow.sdk.definitions._internal.mixins import DependencyMixin, ResolveMixin
from airflow.sdk.definitions._internal.types import NOTSET, is_arg_set
from airflow.sdk.exceptions import XComNotFound


class XComArg(ResolveMixin, DependencyMixin):
    """The result of a task that has not run yet. A task that takes it depends on that task."""

    def __init__(self, operator: Any, key: str = XCOM_RETURN_KEY) -> None:
        self.operator, self.key = operator, key

    def __getitem__(self, item: str) -> "XComArg":
        if not isinstance(item, str):
            raise ValueError(f"A task's result takes only str keys, not {type(item).__name__}")
        return XComArg(self.operator, item)

    def __iter__(self) -> NoReturn:
        raise TypeError("'XComArg' object is not iterable")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, XComArg) and vars(other) == vars(self)

    def __repr__(self) -> str:
        key = "" if self.key == XCOM_RETURN_KEY else f", {self.key!r}"
        return f"XComArg({self.operator!r}{key})"

    def __str__(self) -> str:
        """A template, so that the result can be written into an f-string."""
        task = f"task_ids='{self.operator.task_id}', dag_id='{self.operator.dag_id}'"
        return f"{{{{ task_instance.xcom_pull({task}, key='{self.key}') }}}}"

    @property
    def roots(self) -> list[Any]:
        return [operator for operator, _ in self.iter_references()]

    is_setup = property(lambda self: self.operator.is_setup)
    is_teardown = property(lambda self: self.operator.is_teardown)

    def iter_references(self) -> Iterator[tuple[Any, str]]:
        yield self.operator, self.key

    def resolve(self, context: Any) -> Any:
        task_id = self.operator.task_id
        value = context["ti"].xcom_pull(task_ids=task_id, key=self.key, default=NOTSET)
        if is_arg_set(value):
            return value
        if self.key == XCOM_RETURN_KEY or self.operator.multiple_outputs:
            return None
        raise XComNotFound(self.operator.dag_id, task_id, self.key)

    def map(self, f: Callable[[Any], Any]) -> "XComArg":
        if hasattr(f, "operator_class"):
            raise ValueError("map() takes a plain function, not a @task")
        return _Combination([self], lambda values: [f(value) for value in values])

    def zip(self, *others: "XComArg", fillvalue: Any = NOTSET) -> "XComArg":
        def pair(*lists: Any) -> list[Any]:
            if is_arg_set(fillvalue):
                return list(itertools.zip_longest(*lists, fillvalue=fillvalue))
            return list(zip(*lists, strict=False))

        return _Combination([self, *others], pair)

    def concat(self, *others: "XComArg") -> "XComArg":
        return _Combination([self, *others], lambda *lists: list(itertools.chain(*lists)))

    @staticmethod
    def iter_xcom_references(arg: Any) -> Iterator[tuple[Any, str]]:
        if isinstance(arg, ResolveMixin):
            yield from arg.iter_references()
        elif isinstance(arg, dict | list | tuple | set):
            for item in arg.values() if isinstance(arg, dict) else arg:
                yield from XComArg.iter_xcom_references(item)

    @staticmethod
    def apply_upstream_relationship(op: Any, arg: Any) -> None:
        for operator, _ in XComArg.iter_xcom_references(arg):
            op.set_upstream(operator)


class _Combination(XComArg):
    """The results of other tasks, put through `map`, `zip` or `concat`."""

    def __init__(self, sources: list[XComArg], combine: Callable[..., list[Any]]) -> None:
        if sources[0].key != XCOM_RETURN_KEY:
            raise ValueError(f"Only a task's result can be mapped, not its {sources[0].key!r}")
        super().__init__(sources[0].operator)
        self._sources, self._combine = sources, combine

    def iter_references(self) -> Iterator[tuple[Any, str]]:
        return self.iter_xcom_references(self._sources)

    def resolve(self, context: Any) -> Any:
        return self._combine(*(source.resolve(context) for source in self._sources))


PlainXComArg = XComArg
