from typing import Any

from airflow._leoflow import cron as expressions
from airflow.sdk.exceptions import AirflowTimetableInvalid


class CronMixin:
    """Airflow's core calls the expression `cron`, and its SDK calls it `expression`."""

    def __init__(
        self, cron: str | None = None, timezone: Any = None, *, expression: str | None = None
    ) -> None:
        text = expression if cron is None else cron
        if timezone is None or text is None:
            raise TypeError(f"{type(self).__name__} needs a cron expression and a timezone")
        self.expression, self.timezone = expressions.PRESETS.get(text, text), timezone

    @property
    def summary(self) -> str:
        return self.expression

    def validate(self) -> None:
        if isinstance(self.expression, str) and (fault := expressions.fault(self.expression)):
            raise AirflowTimetableInvalid(f"{self.expression!r} is no cron expression: {fault}.")
