"""The `with` block of setup and teardown tasks, which joins them to the tasks made inside it."""

from collections.abc import Callable
from typing import Any, ClassVar

from airflow.sdk.exceptions import AirflowException


class SetupTeardownContext:
    _open: ClassVar[list["SetupTeardownContext"]] = []

    def __init__(self, tasks: list[Any]) -> None:
        first = tasks[0]
        self._dag = first.dag
        self._setups = tasks if first.is_setup else _nearest(first, lambda t: t.is_setup)
        self._teardowns = _nearest(first, lambda t: t.is_teardown) if first.is_setup else tasks
        self._added: list[Any] = []
        self._start = len(self._dag.task_dict)
        # As on Airflow, a block takes no more tasks once another has opened inside it.
        self._end: int | None = None

    @classmethod
    def open(cls, tasks: list[Any]) -> "SetupTeardownContext":
        if not all(task.is_setup or task.is_teardown for task in tasks):
            raise AirflowException("Only setup and teardown tasks can open a `with` block.")
        if len({task.is_setup for task in tasks}) > 1:
            raise ValueError("A `with` block takes setup tasks or teardown tasks, not both.")
        block = cls(tasks)
        if cls._open and cls._open[-1]._end is None:
            cls._open[-1]._end = block._start
        cls._open.append(block)
        return block

    @classmethod
    def close(cls) -> None:
        block = cls._open.pop()
        block._join_work()
        if cls._open:
            _join(cls._open[-1]._setups, block._setups)
            _join(block._teardowns, cls._open[-1]._teardowns)

    def add_task(self, task: Any) -> None:
        """Take in a task that was made before the block."""
        self._added += task.roots

    def _join_work(self) -> None:
        made = [task for task in self._dag.tasks[self._start : self._end] if not task.is_mapped]
        work = [task for task in made + self._added if not (task.is_setup or task.is_teardown)]
        _join(self._setups, [task for task in work if not task.upstream_task_ids] or work[:1])
        _join([task for task in work if not task.downstream_task_ids] or work[-1:], self._teardowns)


def _join(before: list[Any], after: list[Any]) -> None:
    for task in before:
        task.set_downstream(after)


def _nearest(start: Any, wanted: Callable[[Any], bool]) -> list[Any]:
    """Search outwards from a setup's followers, or from a teardown's predecessors."""
    ring, seen = start.get_direct_relatives(upstream=start.is_teardown), {start}
    while ring and not any(map(wanted, ring)):
        seen.update(ring)
        around = (other for task in ring for other in task.upstream_list + task.downstream_list)
        ring = [task for task in dict.fromkeys(around) if task not in seen]
    return list(filter(wanted, ring))
