from typing import Any

from airflow.sdk.definitions._internal.mixins import DependencyMixin, nodes_of
from airflow.sdk.definitions._internal.node import DAGNode


class EdgeModifier(DependencyMixin):
    """The label in `a >> Label("why") >> b`. It joins the tasks on its two sides."""

    def __init__(self, label: str | None = None) -> None:
        self.label = label
        self._upstream: list[Any] = []
        self._downstream: list[Any] = []

    @property
    def roots(self) -> list[Any]:
        return [task for node in self._downstream for task in node.roots]

    @property
    def leaves(self) -> list[Any]:
        return [task for node in self._upstream for task in node.leaves]

    def set_upstream(self, other: Any, edge_modifier: Any = None) -> None:
        self._upstream += nodes_of(other)
        self._widen_to_groups()
        for node in self._downstream:
            node.set_upstream(other, self)

    def set_downstream(self, other: Any, edge_modifier: Any = None) -> None:
        self._downstream += nodes_of(other)
        self._widen_to_groups()
        for node in self._upstream:
            node.set_downstream(other, self)

    def update_relative(self, other: Any, upstream: bool = True, edge_modifier: Any = None) -> None:
        (self.set_upstream if upstream else self.set_downstream)(other)

    def _widen_to_groups(self) -> None:
        """As on Airflow, a label that crosses a group's border is attached to the whole group."""
        nodes = [getattr(node, "operator", node) for node in self._upstream + self._downstream]
        groups = {node.task_group for node in nodes if getattr(node, "task_group", None)}
        if self._upstream and self._downstream and len(groups) > 1:
            self._upstream = list(map(_group_or_itself, self._upstream))
            self._downstream = list(map(_group_or_itself, self._downstream))


def _group_or_itself(node: Any) -> Any:
    group = getattr(node, "task_group", None) if isinstance(node, DAGNode) else None
    return group if group and not group.is_root else node


def Label(label: str) -> EdgeModifier:
    return EdgeModifier(label)
