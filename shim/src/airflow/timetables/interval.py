from airflow.timetables._cron import CronMixin
from airflow.timetables._delta import DeltaMixin
from airflow.timetables.base import Timetable


class CronDataIntervalTimetable(CronMixin, Timetable): ...


class DeltaDataIntervalTimetable(DeltaMixin, Timetable): ...
