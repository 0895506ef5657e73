"""A group that a scheduler would repeat. Its last task, the gate, decides whether to go on."""

from collections.abc import Callable
from typing import Any, NoReturn

from airflow._leoflow.refusal import NO_SCHEDULER, refusal
from airflow.sdk.bases.decorator import get_unique_task_id
from airflow.sdk.bases.operator import BaseOperator
from airflow.sdk.definitions.taskgroup import TaskGroup


class LoopGateOperator(BaseOperator):
    def execute(self, context: Any) -> NoReturn:
        raise refusal("Repeating a task group", NO_SCHEDULER)


class LoopTaskGroup(TaskGroup):
    context_keys = frozenset({"loop"})

    def __init__(self, *args: Any, max_iterations: int, **kwargs: Any) -> None:
        if type(max_iterations) is not int or max_iterations < 1:
            raise ValueError("max_iterations must be a positive integer")
        super().__init__(*args, **kwargs)
        self.max_iterations = max_iterations
        self._gate: LoopGateOperator | None = None

    def add_gate(self, until: Callable[..., Any] | None) -> None:
        last = set(self.leaves)
        if len(last) != 1:
            raise ValueError(f"The loop {self.group_id!r} must end in exactly one task")
        name = getattr(until, "__name__", "")
        name = name if name.isidentifier() and name.isascii() else "__loop_gate"
        with self:
            self._gate = last.pop() >> LoopGateOperator(task_id=get_unique_task_id(name, self.dag))
        for task in self:
            for after in [after for after in task.downstream_list if not self.has_task(after)]:
                task.downstream_task_ids.remove(after.task_id)
                after.upstream_task_ids.remove(task.task_id)
                task.set_downstream(after)

    def edge_source(self, task: Any, target: Any) -> Any:
        """Whatever follows the loop waits for its gate."""
        return self._gate if self._gate and not self.has_task(target) else task
