from collections.abc import Iterable
from datetime import datetime

from airflow.timetables.base import Timetable


class EventsTimetable(Timetable):
    def __init__(
        self,
        event_dates: Iterable[datetime],
        restrict_to_events: bool = False,
        presorted: bool = False,
        description: str | None = None,
    ) -> None:
        self.event_dates, self.restrict_to_events = list(event_dates), restrict_to_events
        self.description = description or ""
