import copy
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from airflow._leoflow import options
from airflow._leoflow.refusal import dag_line
from airflow.sdk.definitions._internal.contextmanager import DagContext, TaskGroupContext
from airflow.sdk.definitions._internal.mixins import nodes_of
from airflow.sdk.definitions._internal.node import DAGNode, validate_key
from airflow.sdk.exceptions import DuplicateTaskIdFound, NodeNotFound, TaskAlreadyInTaskGroup

_Group = TypeVar("_Group", bound="TaskGroup")


class TaskGroup(DAGNode):
    """Tasks that share a prefix and defaults, and take edges as one. A DAG's root has no id."""

    def __init__(
        self,
        group_id: str | None,
        group_display_name: str = "",
        prefix_group_id: bool = True,
        parent_group: "TaskGroup | None" = None,
        dag: Any = None,
        default_args: dict[str, Any] | None = None,
        tooltip: str = "",
        doc_md: str | None = None,
        ui_color: str = "CornflowerBlue",
        ui_fgcolor: str = "#000",
        add_suffix_on_collision: bool = False,
    ) -> None:
        self.group_display_name, self.prefix_group_id = group_display_name, prefix_group_id
        self.tooltip, self.doc_md = tooltip, options.document(doc_md)
        self.ui_color, self.ui_fgcolor = ui_color, ui_fgcolor
        self.add_suffix_on_collision = add_suffix_on_collision
        self.default_args = copy.deepcopy(default_args or {})
        self.children: dict[str, Any] = {}
        self.upstream_task_ids, self.downstream_task_ids = set(), set()
        self.upstream_group_ids: set[str | None] = set()
        self.downstream_group_ids: set[str | None] = set()
        self._group_id = group_id
        self.parent_group: Any = None
        self._dag = dag or (parent_group.dag if parent_group else DagContext.get_current())
        if group_id is not None:
            self._join(group_id, parent_group or TaskGroupContext.get_current(self._dag))

    def _join(self, group_id: str, parent: "TaskGroup | None") -> None:
        validate_key(group_id, max_length=200)
        if "." in group_id:
            raise ValueError(f"The id of a group, {group_id!r}, may hold no dot")
        if parent is None:
            raise RuntimeError("A TaskGroup can only be made inside a DAG")
        self._dag, self.parent_group, self._location = parent.dag, parent, dag_line()
        stem = re.sub(r"__\d+$", "", group_id)
        number = self.dag.highest_suffix.get(stem, 0)
        while self.add_suffix_on_collision and self.group_id in self.dag.used_ids:
            self._group_id = f"{stem}__{(number := number + 1)}"
        self.dag.claim_id(self.group_id)
        self.default_args = {**parent.default_args, **self.default_args}
        parent.children[parent.child_id(str(self._group_id))] = self

    def __enter__(self: _Group) -> _Group:
        TaskGroupContext.push(self)
        return self

    def __exit__(self, *error: object) -> None:
        TaskGroupContext.pop()

    def __iter__(self) -> Iterator[Any]:
        for child in self.children.values():
            yield from child if isinstance(child, TaskGroup) else [child]

    def __getitem__(self, label: str) -> Any:
        if self.child_id(label) not in self.children:
            raise NodeNotFound(f"The group {self.group_id!r} has no {label!r}")
        return self.children[self.child_id(label)]

    get_child_by_label = __getitem__

    def iter_tasks(self) -> Iterator[Any]:
        return iter(self)

    @property
    def group_id(self) -> Any:
        return self.parent_group.child_id(self._group_id) if self.parent_group else None

    @property
    def node_id(self) -> Any:
        return self.group_id

    @property
    def label(self) -> str | None:
        return self.group_display_name or self._group_id

    @property
    def is_root(self) -> bool:
        return self.parent_group is None

    @property
    def task_group(self) -> Any:
        return self.parent_group

    def child_id(self, label: str) -> str:
        return f"{self.group_id}.{label}" if self.prefix_group_id and not self.is_root else label

    def add(self, task: Any) -> Any:
        """Take in a task. One that is in another group can move only inside a group's block."""
        if (former := task.task_group) not in (None, self):
            if not TaskGroupContext._context:
                raise TaskAlreadyInTaskGroup(task.task_id, former.group_id, self.group_id)
            del former.children[task.task_id]
        if task.task_id in self.children:
            raise DuplicateTaskIdFound(
                f"Task id '{task.task_id}' has already been added to the Dag"
            )
        task.task_group, self.children[task.task_id] = self, task
        return task

    def has_task(self, task: Any) -> bool:
        return any(own.task_id == task.task_id for own in self)

    def get_task_group_dict(self) -> dict[Any, "TaskGroup"]:
        groups = {self.group_id: self}
        for child in self.children.values():
            if isinstance(child, TaskGroup):
                groups |= child.get_task_group_dict()
        return groups

    def iter_mapped_task_groups(self) -> Iterator[Any]:
        if isinstance(self, MappedTaskGroup):
            yield self
        if self.parent_group:
            yield from self.parent_group.iter_mapped_task_groups()

    @property
    def roots(self) -> list[Any]:
        inside = {task.task_id for task in self}
        return [task for task in self if inside.isdisjoint(task.upstream_task_ids)]

    @property
    def leaves(self) -> list[Any]:
        """What follows a group does not wait for its teardowns, but for the work before them."""
        inside = {task.task_id for task in self}

        def work_before(teardown: Any) -> Iterator[Any]:
            for task in (task for task in teardown.upstream_list if task.task_id in inside):
                after = (other for other in task.downstream_list if other.task_id in inside)
                if task.is_teardown:
                    yield from work_before(task)
                elif not task.is_setup and all(other.is_teardown for other in after):
                    yield task

        last = (task for task in self if not task.downstream_task_ids & inside)
        return [
            leaf for task in last for leaf in (work_before(task) if task.is_teardown else [task])
        ]

    def get_roots(self) -> Iterator[Any]:
        return iter(self.roots)

    def get_leaves(self) -> Iterator[Any]:
        return iter(self.leaves)

    def set_upstream(self, task_or_task_list: Any, edge_modifier: Any = None) -> None:
        for other in nodes_of(task_or_task_list):
            self.update_relative(other, upstream=True)
        super().set_upstream(task_or_task_list)

    def set_downstream(self, task_or_task_list: Any, edge_modifier: Any = None) -> None:
        last = self._last_tasks()
        for other in nodes_of(task_or_task_list):
            self.update_relative(other, upstream=False)
        for task in last:
            task.set_downstream(task_or_task_list)

    def update_relative(self, other: Any, upstream: bool = True, edge_modifier: Any = None) -> None:
        if isinstance(other, TaskGroup):
            first, second = (other, self) if upstream else (self, other)
            first.downstream_group_ids.add(second.group_id)
            second.upstream_group_ids.add(first.group_id)
        else:
            self.get_direct_relative_ids(upstream).update(task.task_id for task in other.roots)

    def edge_source(self, task: Any, target: Any) -> Any:
        """Return the task at which an edge from one of the group's own tasks really starts."""
        return self.parent_group.edge_source(task, target) if self.parent_group else task

    def _last_tasks(self) -> list[Any]:
        """An empty group hands on what comes before it, or else the end of its parent."""
        last = self.leaves or self.upstream_list
        return last if last or self.is_root else self.parent_group._last_tasks()


class MappedTaskGroup(TaskGroup):
    """A group that a scheduler would repeat for each element of its input."""

    def __init__(self, *args: Any, expand_input: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._expand_input = expand_input

    def __exit__(self, *error: object) -> None:
        for task, _ in self._expand_input.iter_references():
            self.set_upstream(task)
        super().__exit__(*error)
