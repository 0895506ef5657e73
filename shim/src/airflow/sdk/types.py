from typing import Any, NamedTuple, Protocol

from airflow._leoflow.refusal import NO_DATABASE, DatabaseModel, refused_function


class TaskInstance(DatabaseModel):
    # People's tests give this class as the spec of a mock `ti`.
    xcom_pull = xcom_push = refused_function("TaskInstance", NO_DATABASE)


class DagRunProtocol(Protocol):
    dag_id: str
    run_id: str
    conf: dict[str, Any] | None


class RuntimeTaskInstanceProtocol(Protocol):
    """The part of the context's `ti` that Leoflow's runner gives."""

    dag_id: str
    task_id: str
    run_id: str
    try_number: int

    def xcom_pull(
        self, task_ids: Any = None, dag_id: Any = None, key: str = "return_value"
    ) -> Any: ...

    def xcom_push(self, key: str, value: Any) -> None: ...


class TaskInstanceKey(NamedTuple):
    dag_id: str
    task_id: str
    run_id: str
    try_number: int = 1
    map_index: int = -1

    @property
    def primary(self) -> tuple[str, str, str, int]:
        return self.dag_id, self.task_id, self.run_id, self.map_index

    @property
    def key(self) -> "TaskInstanceKey":
        return self

    def with_try_number(self, try_number: int) -> "TaskInstanceKey":
        return self._replace(try_number=try_number)
