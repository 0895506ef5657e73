from collections.abc import Iterable
from typing import Any

from airflow._leoflow.refusal import NO_SCHEDULER, refusal
from airflow.sdk.definitions._internal.abstractoperator import AbstractOperator
from airflow.sdk.definitions._internal.logging_mixin import LoggingMixin
from airflow.sdk.exceptions import AirflowException, DownstreamTasksSkipped

XCOM_SKIPMIXIN_KEY = "skipmixin_key"
XCOM_SKIPMIXIN_SKIPPED = "skipped"
XCOM_SKIPMIXIN_FOLLOWED = "followed"


class SkipMixin(LoggingMixin):
    """Works out which tasks to skip, and raises that as a request for a scheduler."""

    def skip(self, ti: Any, tasks: Iterable[Any]) -> None:
        if skipped := [task.task_id for task in tasks if isinstance(task, AbstractOperator)]:
            ti.xcom_push(key=XCOM_SKIPMIXIN_KEY, value={XCOM_SKIPMIXIN_SKIPPED: skipped})
            raise DownstreamTasksSkipped(tasks=skipped)

    def skip_all_except(self, ti: Any, branch_task_ids: str | Iterable[str] | None) -> None:
        dag, chosen = dag_of(ti), branch_task_ids
        if not isinstance(chosen, Iterable | None):
            raise AirflowException(f"A branch is chosen by task ids, not by {chosen!r}")
        kept = {chosen} if isinstance(chosen, str) else set(chosen or ())
        if unknown := kept - dag.task_dict.keys():
            raise AirflowException(f"The branch names tasks that the DAG lacks: {unknown}")
        kept = kept.union(*(dag.get_task(name).get_flat_relative_ids() for name in kept))
        if after := sorted(ti.task.downstream_task_ids):
            followed = [name for name in after if name in kept]
            ti.xcom_push(key=XCOM_SKIPMIXIN_KEY, value={XCOM_SKIPMIXIN_FOLLOWED: followed})
        if skipped := [(name, ti.map_index) for name in after if name not in kept]:
            raise DownstreamTasksSkipped(tasks=skipped)


def dag_of(ti: Any) -> Any:
    """A runner makes an operator outside its DAG, where it cannot tell what follows it."""
    if dag := getattr(getattr(ti, "task", None), "_dag", None):
        return dag
    raise refusal("Branching", NO_SCHEDULER)
