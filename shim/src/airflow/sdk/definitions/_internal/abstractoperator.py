"""The defaults of a task's options, and a task's edges."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any

from airflow.sdk.api.datamodels._generated import TriggerRule, WeightRule
from airflow.sdk.configuration import conf
from airflow.sdk.definitions._internal.mixins import nodes_of
from airflow.sdk.definitions._internal.node import DAGNode
from airflow.sdk.definitions._internal.templater import Templater

TaskStateChangeCallback = Callable[[Any], Any]

DEFAULT_EMAIL_ON_FAILURE = conf.getboolean("email", "default_email_on_failure")
DEFAULT_EMAIL_ON_RETRY = conf.getboolean("email", "default_email_on_retry")
DEFAULT_OWNER: str = conf.get("operators", "default_owner")
DEFAULT_POOL_NAME = "default_pool"
DEFAULT_QUEUE: str = conf.get("operators", "default_queue")
DEFAULT_RETRIES = conf.getint("core", "default_task_retries")
DEFAULT_RETRY_DELAY = timedelta(seconds=conf.getint("core", "default_task_retry_delay"))
DEFAULT_TASK_EXECUTION_TIMEOUT = conf.gettimedelta("core", "default_task_execution_timeout")
DEFAULT_TRIGGER_RULE = TriggerRule.ALL_SUCCESS
DEFAULT_WEIGHT_RULE = WeightRule(conf.get("core", "default_task_weight_rule"))


class AbstractOperator(Templater, DAGNode):
    """A task as a node of its DAG's graph."""

    task_id: str
    task_group: Any = None
    is_setup = is_teardown = on_failure_fail_dagrun = returns_dag_result = False
    is_mapped = is_stub = inherits_from_empty_operator = inherits_from_skipmixin = False

    @property
    def node_id(self) -> str:
        return self.task_id

    @property
    def roots(self) -> list[Any]:
        return [self]

    def set_upstream(self, task_or_task_list: Any, edge_modifier: Any = None) -> None:
        for other in nodes_of(task_or_task_list):
            other.update_relative(self, upstream=False)
            for task in other.leaves:
                task._add_edge(self, edge_modifier)

    def set_downstream(self, task_or_task_list: Any, edge_modifier: Any = None) -> None:
        for other in nodes_of(task_or_task_list):
            other.update_relative(self, upstream=True)
            for task in other.roots:
                self._add_edge(task, edge_modifier)

    def iter_mapped_task_groups(self) -> Iterator[Any]:
        return self.task_group.iter_mapped_task_groups() if self.task_group else iter(())

    def get_closest_mapped_task_group(self) -> Any:
        return next(self.iter_mapped_task_groups(), None)

    def _add_edge(self, other: Any, label: Any) -> None:
        """A task that has no DAG joins its neighbour's."""
        if not isinstance(other, AbstractOperator):
            raise TypeError(f"An edge must end at a task, not at {type(other).__name__}")
        dag = self._dag or other._dag
        if dag is None:
            raise ValueError(
                f"{self} and {other} cannot depend on each other, as neither has a DAG"
            )
        if other._dag not in (None, dag):
            raise RuntimeError(f"{self} and {other} cannot depend on each other across DAGs")
        dag.add_tasks([self, other])
        source = self.task_group.edge_source(self, other)
        source.downstream_task_ids.add(other.task_id)
        other.upstream_task_ids.add(source.task_id)
        if label:
            dag.set_edge_info(source.task_id, other.task_id, {"label": label.label})
