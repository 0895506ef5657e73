from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

_Other = TypeVar("_Other")
_Self = TypeVar("_Self", bound="DependencyMixin")


class DependencyMixin:
    """Anything that `>>` and `<<` can join."""

    @property
    def roots(self) -> list[Any]:
        """The tasks that an edge to this object ends at."""
        raise NotImplementedError

    @property
    def leaves(self) -> list[Any]:
        """The tasks that an edge from this object starts at."""
        return self.roots

    def set_upstream(self, task_or_task_list: Any, edge_modifier: Any = None) -> None:
        for task in self.roots:
            task.set_upstream(task_or_task_list, edge_modifier)

    def set_downstream(self, task_or_task_list: Any, edge_modifier: Any = None) -> None:
        for task in self.leaves:
            task.set_downstream(task_or_task_list, edge_modifier)

    def update_relative(self, other: Any, upstream: bool = True, edge_modifier: Any = None) -> None:
        """Hear of a new neighbour. Labels and groups need to, as they stand between tasks."""

    def __rshift__(self, other: _Other) -> _Other:
        self.set_downstream(other)
        return other

    def __lshift__(self, other: _Other) -> _Other:
        self.set_upstream(other)
        return other

    def __rrshift__(self: _Self, other: Any) -> _Self:
        self.set_upstream(other)
        return self

    def __rlshift__(self: _Self, other: Any) -> _Self:
        self.set_downstream(other)
        return self

    def as_setup(self: _Self) -> _Self:
        for task in self.roots:
            task.is_setup = True
        return self

    def as_teardown(
        self: _Self, *, setups: Any = None, on_failure_fail_dagrun: bool | None = None
    ) -> _Self:
        for task in self.roots:
            task.is_teardown, task.trigger_rule = True, "all_done_setup_success"
            if on_failure_fail_dagrun is not None:
                task.on_failure_fail_dagrun = on_failure_fail_dagrun
        for setup in [setups] if isinstance(setups, DependencyMixin) else setups or ():
            setup.as_setup().set_downstream(self)
        return self

    def __enter__(self) -> Any:
        from airflow.sdk.definitions._internal.setup_teardown import SetupTeardownContext

        return SetupTeardownContext.open(self.roots)

    def __exit__(self, *error: object) -> None:
        from airflow.sdk.definitions._internal.setup_teardown import SetupTeardownContext

        SetupTeardownContext.close()


class ResolveMixin:
    """A template field's value that is worked out when the task runs."""

    def iter_references(self) -> Iterable[tuple[Any, str]]:
        return ()

    def resolve(self, context: Any) -> Any:
        raise NotImplementedError


def nodes_of(side: Any) -> Sequence[DependencyMixin]:
    """Return what stands on one side of `>>`, which is one node or several."""
    nodes = side if isinstance(side, Sequence) else [side]
    for node in nodes:
        if not isinstance(node, DependencyMixin):
            hint = " Call the @task function first." if hasattr(node, "function") else ""
            error = TypeError if hasattr(node, "roots") else AttributeError
            raise error(f"Only tasks can depend on each other, not {type(node).__name__}.{hint}")
    return nodes
