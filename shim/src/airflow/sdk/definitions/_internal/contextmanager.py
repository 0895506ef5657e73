"""The DAGs and task groups whose `with` blocks are open."""

import sys
from types import ModuleType
from typing import Any, ClassVar


class ContextStack:
    _context: ClassVar[list[Any]]

    @classmethod
    def push(cls, obj: Any) -> None:
        cls._context.append(obj)

    @classmethod
    def pop(cls) -> Any:
        return cls._context.pop()

    @classmethod
    def get_current(cls) -> Any:
        return cls._context[-1] if cls._context else None


class DagContext(ContextStack):
    """A loader names the module that it is about to run, and then finds its DAGs here."""

    _context = []
    autoregistered_dags: ClassVar[set[tuple[Any, ModuleType]]] = set()
    current_autoregister_module_name: ClassVar[str | None] = None
    # Every DAG that this process has made, whether or not a loader was watching.
    created: ClassVar[list[Any]] = []

    @classmethod
    def pop(cls) -> Any:
        dag = super().pop()
        if cls.current_autoregister_module_name is not None and dag and dag.auto_register:
            cls.autoregistered_dags.add((dag, sys.modules[cls.current_autoregister_module_name]))
        return dag

    @classmethod
    def get_current_dag(cls) -> Any:
        return cls.get_current()


class TaskGroupContext(ContextStack):
    _context = []

    @classmethod
    def get_current(cls, dag: Any = None) -> Any:
        """Outside any group's block, tasks go to the root group of their DAG."""
        dag = dag or DagContext.get_current()
        return super().get_current() or (dag.task_group if dag else None)
