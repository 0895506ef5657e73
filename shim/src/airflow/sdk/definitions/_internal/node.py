import re
from typing import Any

from airflow.sdk.definitions._internal.mixins import DependencyMixin


def validate_key(k: Any, max_length: int = 250) -> None:
    if not isinstance(k, str):
        raise TypeError(f"An id must be a string, not {type(k).__name__}: {k!r}")
    if len(k) > max_length:
        raise ValueError(f"An id can have {max_length} characters, and this one has {len(k)}")
    if not re.fullmatch(r"[\w.-]+", k):
        raise ValueError(
            f"The id {k!r} may hold only letters, digits, dashes, dots and underscores"
        )


class DAGNode(DependencyMixin):
    """A task or a task group, with its place in a DAG."""

    upstream_task_ids: set[str]
    downstream_task_ids: set[str]
    _dag: Any = None

    @property
    def dag(self) -> Any:
        if self._dag is None:
            raise RuntimeError(f"Operator {self} has not been assigned to a Dag yet")
        return self._dag

    @dag.setter
    def dag(self, dag: Any) -> None:
        if dag is None:
            self._dag = None
        elif hasattr(dag, "add_task"):
            dag.add_task(self)
        else:
            raise TypeError(f"Expected a DAG, not {type(dag).__name__}")

    def get_dag(self) -> Any:
        return self._dag

    def has_dag(self) -> bool:
        return self._dag is not None

    @property
    def dag_id(self) -> str:
        return str(self._dag.dag_id) if self._dag else f"adhoc_{getattr(self, 'owner', '')}"

    @property
    def upstream_list(self) -> list[Any]:
        return self.get_direct_relatives(upstream=True)

    @property
    def downstream_list(self) -> list[Any]:
        return self.get_direct_relatives()

    def get_direct_relative_ids(self, upstream: bool = False) -> set[str]:
        return self.upstream_task_ids if upstream else self.downstream_task_ids

    def get_direct_relatives(self, upstream: bool = False) -> list[Any]:
        return [self.dag.get_task(name) for name in self.get_direct_relative_ids(upstream)]

    def get_flat_relative_ids(self, *, upstream: bool = False) -> set[str]:
        found: set[str] = set()
        pending = list(self.get_direct_relative_ids(upstream))
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += self.dag.get_task(name).get_direct_relative_ids(upstream)
        return found

    def get_flat_relatives(self, upstream: bool = False) -> list[Any]:
        return [self.dag.get_task(name) for name in self.get_flat_relative_ids(upstream=upstream)]
