"""The base of an author's own timetable, and the values that its methods take and return."""

from datetime import datetime
from typing import Any, NamedTuple

from airflow._leoflow.refusal import NO_SCHEDULER, refusal
from airflow.sdk.bases.timetable import BaseTimetable


class DataInterval(NamedTuple):
    start: Any
    end: Any

    @classmethod
    def exact(cls, at: datetime) -> "DataInterval":
        return cls(at, at)


class TimeRestriction(NamedTuple):
    earliest: Any
    latest: Any
    catchup: bool


class DagRunInfo(NamedTuple):
    run_after: Any
    data_interval: DataInterval | None
    partition_date: Any = None
    partition_key: str | None = None

    @classmethod
    def exact(cls, at: datetime) -> "DagRunInfo":
        return cls(at, DataInterval.exact(at))

    @classmethod
    def interval(cls, start: datetime, end: datetime) -> "DagRunInfo":
        return cls(end, DataInterval(start, end))

    @property
    def logical_date(self) -> Any:
        return self.data_interval.start if self.data_interval else None


class Timetable(BaseTimetable):
    description: str = ""
    periodic, partitioned = True, False

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(type(self))

    @property
    def summary(self) -> str:
        return type(self).__name__

    def serialize(self) -> dict[str, Any]:
        return {}

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> "Timetable":
        return cls()

    def infer_manual_data_interval(self, *, run_after: Any) -> DataInterval:
        raise refusal("Working out a run's interval", NO_SCHEDULER)

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        raise refusal("Working out the next run", NO_SCHEDULER)
