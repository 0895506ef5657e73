from airflow._leoflow.refusal import NO_DATABASE, DatabaseModel, refused_function


class RuntimeTaskInstance(DatabaseModel):
    # Providers call these on the class, so tests patch them there.
    get_dagrun_state = get_dr_count = get_task_states = get_ti_count = refused_function(
        "Asking about other tasks and runs", NO_DATABASE
    )
