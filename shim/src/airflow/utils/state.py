from airflow._leoflow.enums import core_twin
from airflow.sdk.api.datamodels import _generated as sdk

DagRunState = core_twin(sdk.DagRunState, __name__)
TaskInstanceState = core_twin(sdk.TaskInstanceState, __name__)


class State:
    """The states of a task, and the groups of them."""

    NONE = None
    failed_states = frozenset({TaskInstanceState.FAILED, TaskInstanceState.UPSTREAM_FAILED})
    success_states = frozenset({TaskInstanceState.SUCCESS, TaskInstanceState.SKIPPED})
    finished = failed_states | success_states | {TaskInstanceState.REMOVED}
    task_states = (None, *TaskInstanceState)
    unfinished = frozenset(task_states) - finished
    dag_states = (DagRunState.QUEUED, DagRunState.SUCCESS, DagRunState.RUNNING, DagRunState.FAILED)


for _state in TaskInstanceState:
    setattr(State, _state.name, _state)
