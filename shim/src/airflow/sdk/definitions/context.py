import os
from typing import Any, NamedTuple, TypedDict, cast


class Context(TypedDict, total=False):
    """What Airflow can give a task. Leoflow's runner gives a part of it."""

    asset_state_store: Any
    conn: Any
    dag: Any
    dag_run: Any
    data_interval_end: Any
    data_interval_start: Any
    ds: str
    ds_nodash: str
    exception: Any
    expanded_ti_count: int | None
    inlet_events: Any
    inlets: list[Any]
    logical_date: Any
    loop: Any
    macros: Any
    map_index_template: str | None
    outlet_events: Any
    outlets: list[Any]
    params: dict[str, Any]
    partition_date: Any
    partition_key: str | None
    prev_data_interval_end_success: Any
    prev_data_interval_start_success: Any
    prev_end_date_success: Any
    prev_start_date_success: Any
    reason: str | None
    run_id: str
    task: Any
    task_instance: Any
    task_instance_key_str: str
    task_reschedule_count: int
    task_state_store: Any
    templates_dict: dict[str, Any] | None
    test_mode: bool
    ti: Any
    triggering_asset_events: Any
    try_number: int | None
    ts: str
    ts_nodash: str
    ts_nodash_with_tz: str
    var: Any


# Only a task inside a loop is given `loop`.
KNOWN_CONTEXT_KEYS = Context.__annotations__.keys() - {"loop"}


class AirflowParsingContext(NamedTuple):
    dag_id: str | None
    task_id: str | None


def context_merge(context: Any, *args: Any, **kwargs: Any) -> None:
    """As on Airflow, an empty context stays empty."""
    if context:
        context.update(*args, **kwargs)


def get_current_context() -> Context:
    from airflow.sdk.execution_time.context import _CURRENT_CONTEXT

    if _CURRENT_CONTEXT:
        return cast(Context, _CURRENT_CONTEXT[-1])
    from airflow._leoflow.task_context import of_running_function

    context = of_running_function()
    if context is None:
        raise RuntimeError("No task is running, so no context was found.")
    return cast(Context, context)


def get_parsing_context() -> AirflowParsingContext:
    prefix = "_AIRFLOW_PARSING_CONTEXT_"
    return AirflowParsingContext(os.getenv(f"{prefix}DAG_ID"), os.getenv(f"{prefix}TASK_ID"))
