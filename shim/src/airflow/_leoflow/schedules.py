"""The timetable that a DAG's `schedule` stands for."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from airflow.sdk.bases.timetable import BaseTimetable
from airflow.sdk.configuration import conf
from airflow.sdk.definitions.asset import BaseAsset
from airflow.timetables import assets, interval, simple, trigger

_NAMED = {
    None: simple.NullTimetable,
    "@once": simple.OnceTimetable,
    "@continuous": simple.ContinuousTimetable,
}


def timetable_for(schedule: Any, zone: Any) -> BaseTimetable:
    intervals = conf.getboolean("scheduler", "create_cron_data_intervals")
    if isinstance(schedule, BaseTimetable):
        return schedule
    if isinstance(schedule, str | None):
        if schedule in _NAMED:
            return _NAMED[schedule]()
        by_cron = interval.CronDataIntervalTimetable if intervals else trigger.CronTriggerTimetable
        return by_cron(str(schedule), zone)
    if isinstance(schedule, timedelta) or type(schedule).__name__ == "relativedelta":
        delta = interval.DeltaDataIntervalTimetable if intervals else trigger.DeltaTriggerTimetable
        return delta(schedule)
    listed = schedule if isinstance(schedule, Collection) else [schedule]
    if all(isinstance(item, BaseAsset) for item in listed):
        return assets.AssetTriggeredTimetable(schedule)
    raise ValueError(f"{schedule!r} is not a valid schedule.")
