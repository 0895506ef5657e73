"""The SDK's exceptions at their older path, and those that only Airflow's core defines."""

from http import HTTPStatus

from airflow.sdk.exceptions import *  # noqa: F403
from airflow.sdk.exceptions import AirflowException as AirflowException
from airflow.sdk.exceptions import AirflowNotFoundException as AirflowNotFoundException


class AirflowBadRequest(AirflowException):
    status_code = HTTPStatus.BAD_REQUEST


class AirflowProviderDeprecationWarning(DeprecationWarning):
    deprecated_provider_since: str | None = None


class AirflowClusterPolicyViolation(AirflowException): ...


class AirflowDagDuplicatedIdException(AirflowException):
    def __init__(self, dag_id: str, incoming: str, existing: str) -> None:
        super().__init__(dag_id, incoming, existing)
        self.dag_id, self.incoming, self.existing = dag_id, incoming, existing

    def __str__(self) -> str:
        return f"The DAG {self.dag_id} is in both {self.existing} and {self.incoming}"


class DagNotFound(AirflowNotFoundException): ...


class DagRunAlreadyExists(AirflowBadRequest): ...


class DagRunNotFound(AirflowNotFoundException): ...


class DeserializingResultError(ValueError): ...


class TaskInstanceNotFound(AirflowNotFoundException): ...


class AirflowClusterPolicySkipDag(AirflowException): ...


class AirflowInternalRuntimeError(BaseException): ...


class PoolNotFound(AirflowNotFoundException): ...


class SerializationError(AirflowException): ...
