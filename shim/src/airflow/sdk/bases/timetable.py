from typing import Any


class BaseTimetable:
    """A description of when a DAG runs. Working out the runs is a scheduler's job."""

    can_be_scheduled: bool = True
    active_runs_limit: int | None = None
    asset_condition: Any = None
    asset_triggered = asset_gated = partitioned_at_runtime = False

    def validate(self) -> None: ...
