"""Airflow's exceptions. Their bases decide what providers' handlers catch."""

import enum
from http import HTTPStatus
from typing import Any, NamedTuple


class AirflowException(Exception):
    status_code = HTTPStatus.INTERNAL_SERVER_ERROR

    def serialize(self) -> tuple[str, tuple[str], dict[str, Any]]:
        return f"{type(self).__module__}.{type(self).__name__}", (str(self),), {}


class AirflowNotFoundException(AirflowException):
    status_code = HTTPStatus.NOT_FOUND


class AirflowConfigException(Exception): ...


class AirflowDagCycleException(AirflowException): ...


class AirflowFailException(AirflowException): ...


class AirflowOptionalProviderFeatureException(AirflowException): ...


class AirflowRescheduleException(AirflowException):
    """A sensor's request to be poked again, by a new process, at `reschedule_date`."""

    def __init__(self, reschedule_date: Any) -> None:
        super().__init__(reschedule_date)
        self.reschedule_date = reschedule_date


class AirflowSecretsBackendAccessDenied(PermissionError): ...


class AirflowSensorTimeout(AirflowException): ...


class AirflowSkipException(AirflowException): ...


class AirflowTimetableInvalid(AirflowException): ...


class DuplicateTaskIdFound(AirflowException): ...


class FailFastDagInvalidTriggerRule(AirflowException): ...


class ParamValidationError(AirflowException, ValueError): ...


class TaskAlreadyInTaskGroup(AirflowException):
    def __init__(self, task_id: str, existing_group_id: str | None, new_group_id: str) -> None:
        super().__init__(task_id, existing_group_id, new_group_id)
        self.task_id, self.new_group_id = task_id, new_group_id
        self.existing_group_id = existing_group_id

    def __str__(self) -> str:
        return f"{self.task_id!r} is in another group already, so cannot join {self.new_group_id!r}"


class TaskDeferralError(AirflowException): ...


class TaskDeferralTimeout(AirflowException): ...


class TaskNotFound(AirflowException): ...


class NodeNotFound(TaskNotFound, KeyError): ...


class XComNotFound(AirflowException):
    def __init__(self, dag_id: str, task_id: str, key: str) -> None:
        super().__init__(dag_id, task_id, key)
        self.dag_id, self.task_id, self.key = dag_id, task_id, key

    def __str__(self) -> str:
        return f"The task {self.task_id} of {self.dag_id} pushed no XCom with the key {self.key!r}"


class AirflowTaskTerminated(BaseException): ...


class AirflowTaskTimeout(BaseException): ...


class RemovedInAirflow4Warning(DeprecationWarning): ...


class TaskDeferred(BaseException):
    """A task's request to wait for a trigger, and then to go on in `method_name`."""

    def __init__(
        self,
        *,
        trigger: Any,
        method_name: str,
        kwargs: dict[str, Any] | None = None,
        timeout: Any = None,
    ) -> None:
        super().__init__("Deferring needs Airflow's triggerer. Set deferrable=False.")
        self.trigger, self.method_name = trigger, method_name
        self.kwargs, self.timeout = kwargs, timeout


class TaskAwaitingInput(BaseException):
    def __init__(
        self, *, method_name: str, kwargs: dict[str, Any] | None = None, timeout: Any = None
    ) -> None:
        super().__init__("Waiting for a person's input needs Airflow's scheduler.")
        self.method_name, self.kwargs, self.timeout = method_name, kwargs, timeout


class DagRunTriggerException(AirflowException):
    def __init__(self, **request: Any) -> None:
        super().__init__("Triggering a DAG run needs Airflow's scheduler.")
        vars(self).update(request)


class DownstreamTasksSkipped(AirflowException):
    def __init__(self, *, tasks: Any) -> None:
        super().__init__(f"Skipping the tasks {tasks} needs Airflow's scheduler.")
        self.tasks = tasks


class ErrorType(enum.Enum):
    CONNECTION_NOT_FOUND = "CONNECTION_NOT_FOUND"
    VARIABLE_NOT_FOUND = "VARIABLE_NOT_FOUND"
    XCOM_NOT_FOUND = "XCOM_NOT_FOUND"
    ASSET_NOT_FOUND = "ASSET_NOT_FOUND"
    ASSET_STORE_NOT_FOUND = "ASSET_STORE_NOT_FOUND"
    TASK_STORE_NOT_FOUND = "TASK_STORE_NOT_FOUND"
    DAGRUN_ALREADY_EXISTS = "DAGRUN_ALREADY_EXISTS"
    PERMISSION_DENIED = "PERMISSION_DENIED"
    GENERIC_ERROR = "GENERIC_ERROR"
    API_SERVER_ERROR = "API_SERVER_ERROR"


class ErrorResponse(NamedTuple):
    error: ErrorType
    detail: dict[str, Any] | None = None


class AirflowRuntimeError(Exception):
    def __init__(self, error: ErrorResponse) -> None:
        super().__init__(f"{error.error.value}: {error.detail}")
        self.error = error

    def __reduce__(self) -> tuple[type, tuple[ErrorResponse]]:
        return type(self), (self.error,)
