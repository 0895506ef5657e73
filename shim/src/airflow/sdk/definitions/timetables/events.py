from airflow.timetables.events import EventsTimetable as EventsTimetable
