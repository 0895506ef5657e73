from datetime import timedelta
from typing import Any

from airflow.timetables._cron import CronMixin
from airflow.timetables._delta import DeltaMixin
from airflow.timetables.base import Timetable


class DeltaTriggerTimetable(DeltaMixin, Timetable):
    def __init__(self, delta: Any, *, interval: Any = timedelta()) -> None:
        super().__init__(delta)
        self.interval = interval


class CronTriggerTimetable(CronMixin, Timetable):
    def __init__(
        self,
        cron: str | None = None,
        timezone: Any = None,
        *,
        expression: str | None = None,
        interval: Any = timedelta(),
        run_immediately: bool | timedelta = False,
    ) -> None:
        super().__init__(cron, timezone, expression=expression)
        self.interval, self.run_immediately = interval, run_immediately


class CronPartitionTimetable(CronTriggerTimetable):
    partitioned = True

    def __init__(
        self,
        cron: str,
        *,
        timezone: Any,
        run_offset: Any = None,
        run_immediately: bool | timedelta = False,
        key_format: str = "%Y-%m-%dT%H:%M:%S",
    ) -> None:
        super().__init__(cron, timezone, run_immediately=run_immediately)
        self.run_offset, self.key_format = run_offset, key_format


class MultipleCronTriggerTimetable(Timetable):
    def __init__(
        self,
        *crons: str,
        timezone: Any,
        interval: Any = timedelta(),
        run_immediately: bool | timedelta = False,
    ) -> None:
        if not crons:
            raise ValueError("MultipleCronTriggerTimetable needs a cron expression")
        self.timetables = [
            CronTriggerTimetable(cron, timezone, interval=interval, run_immediately=run_immediately)
            for cron in crons
        ]
