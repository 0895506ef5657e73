from datetime import datetime
from typing import Any

from airflow.sdk.exceptions import AirflowTimetableInvalid


class DeltaMixin:
    def __init__(self, delta: Any) -> None:
        self.delta = delta

    def validate(self) -> None:
        if (now := datetime.now()) + self.delta <= now:
            raise AirflowTimetableInvalid(f"A schedule's interval must be positive: {self.delta!r}")
