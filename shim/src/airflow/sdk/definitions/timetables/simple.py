from airflow.timetables.simple import ContinuousTimetable as ContinuousTimetable
from airflow.timetables.simple import NullTimetable as NullTimetable
from airflow.timetables.simple import OnceTimetable as OnceTimetable
