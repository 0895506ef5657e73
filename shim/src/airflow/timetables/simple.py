from airflow.timetables.base import Timetable


class NullTimetable(Timetable):
    can_be_scheduled = False


class OnceTimetable(Timetable): ...


class ContinuousTimetable(Timetable):
    active_runs_limit = 1


class PartitionedAtRuntime(NullTimetable):
    partitioned_at_runtime = True
