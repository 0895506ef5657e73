import time
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Any, TypeVar

from airflow.sdk import timezone
from airflow.sdk.bases.operator import BaseOperator
from airflow.sdk.configuration import conf
from airflow.sdk.exceptions import (
    AirflowException,
    AirflowFailException,
    AirflowRescheduleException,
    AirflowSensorTimeout,
    AirflowSkipException,
    AirflowTaskTimeout,
    TaskDeferralTimeout,
)

_SensorClass = TypeVar("_SensorClass", bound=type)


class PokeReturnValue:
    def __init__(self, is_done: bool, xcom_value: Any = None) -> None:
        self.is_done, self.xcom_value = is_done, xcom_value

    def __bool__(self) -> bool:
        return self.is_done


class BaseSensorOperator(BaseOperator):
    """Calls `poke` until it succeeds. In reschedule mode, the runner waits between the calls."""

    ui_color = "#e6f1f2"
    valid_modes: Iterable[str] = ["poke", "reschedule"]

    def __init__(
        self,
        *,
        poke_interval: timedelta | float = 60,
        timeout: timedelta | float | None = None,
        soft_fail: bool = False,
        mode: str = "poke",
        exponential_backoff: bool = False,
        max_wait: timedelta | float | None = None,
        silent_fail: bool = False,
        never_fail: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if timeout is None:
            timeout = conf.getfloat("sensors", "default_timeout")
        self.poke_interval = _seconds("poke_interval", poke_interval)
        self.timeout = _seconds("timeout", timeout)
        self.max_wait = None if max_wait is None else timedelta(0, _seconds("max_wait", max_wait))
        self.soft_fail, self.silent_fail, self.never_fail = soft_fail, silent_fail, never_fail
        self.mode, self.exponential_backoff = mode, exponential_backoff
        if soft_fail is True and never_fail is True:
            raise ValueError("Set soft_fail or never_fail, not both.")
        if mode not in self.valid_modes:
            raise ValueError(f"The mode must be one of {self.valid_modes}, not {mode!r}")

    @property
    def reschedule(self) -> bool:
        return self.mode == "reschedule"

    def poke(self, context: Any) -> bool | PokeReturnValue:
        raise AirflowException(f"{type(self).__name__} must override poke().")

    def execute(self, context: Any) -> Any:
        started, elapsed = self._start_clock(context)
        pokes = 1
        while not (answer := self._poke_once(context)):
            if elapsed() > self.timeout:
                late = AirflowSkipException if self.soft_fail else AirflowSensorTimeout
                raise late(f"Sensor has timed out after {elapsed():.1f} s, of {self.timeout} s.")
            wait = self._get_next_poke_interval(started, elapsed, pokes)
            if self.reschedule:
                raise AirflowRescheduleException(timezone.utcnow() + timedelta(seconds=wait))
            time.sleep(wait)
            pokes += 1
        self.log.info("The sensor's condition is met.")
        return answer.xcom_value if isinstance(answer, PokeReturnValue) else None

    def resume_execution(
        self, next_method: str, next_kwargs: dict[str, Any] | None, context: Any
    ) -> Any:
        try:
            return super().resume_execution(next_method, next_kwargs, context)
        except AirflowException as error:
            self._skip_if(error, soft_fail=self.soft_fail, never_fail=self.never_fail)
            if isinstance(error, TaskDeferralTimeout):
                raise AirflowSensorTimeout(*error.args) from error
            raise

    def _start_clock(self, context: Any) -> tuple[datetime | float, Callable[[], float]]:
        """Each rescheduled poke is a new process, so its clock starts at the first of them."""
        if self.reschedule:
            first = context["ti"].get_first_reschedule_date(context) or timezone.utcnow()
            return first, lambda: (timezone.utcnow() - first).total_seconds()
        start = time.monotonic()
        return start, lambda: time.monotonic() - start

    def _poke_once(self, context: Any) -> bool | PokeReturnValue:
        try:
            return self.poke(context)
        except AirflowSkipException:
            raise
        except (AirflowFailException, AirflowSensorTimeout, AirflowTaskTimeout) as error:
            self._skip_if(error, soft_fail=self.soft_fail, never_fail=self.never_fail)
            raise
        except Exception as error:
            if self.silent_fail:
                self.log.exception("The poke failed, and counts as not yet met.")
                return False
            self._skip_if(error, never_fail=self.never_fail)
            raise

    @staticmethod
    def _skip_if(error: BaseException, **settings: bool) -> None:
        for name, is_set in settings.items():
            if is_set:
                raise AirflowSkipException(f"Skipping due to {name} is set to True.") from error

    def _get_next_poke_interval(
        self, started_at: datetime | float, run_duration: Callable[[], float], poke_count: int
    ) -> float:
        if not self.exponential_backoff:
            return self.poke_interval
        if self.reschedule:
            # No process remembers the count, so it follows from the time that has passed.
            poke_count, left = 1, run_duration()
            while (left := left - self._backoff(started_at, poke_count)) >= 0:
                poke_count += 1
        wait = min(self._backoff(started_at, poke_count), self.timeout - int(run_duration()))
        return max(0, min(wait, self.max_wait.total_seconds()) if self.max_wait else wait)

    def _backoff(self, started_at: datetime | float, poke: int) -> int:
        """The wait doubles with each poke, plus a jitter that is the same in every process."""
        import hashlib

        least = max(int(self.poke_interval * 2.0 ** min(poke - 2, 900)), 1)
        seed = f"{self.dag_id}#{self.task_id}#{started_at}#{poke}".encode()
        return least + int(hashlib.sha1(seed, usedforsecurity=False).hexdigest(), 16) % least


def poke_mode_only(cls: _SensorClass) -> _SensorClass:
    """Mark a sensor that keeps state between pokes, which a reschedule would lose."""
    if not issubclass(cls, BaseSensorOperator):
        raise ValueError(f"poke_mode_only is for sensors, not for {cls.__name__}")

    def set_mode(sensor: object, mode: str) -> None:
        if mode != "poke":
            raise ValueError(f"Cannot set mode to {mode!r}. Only 'poke' is acceptable")

    cls.mode = property(lambda sensor: "poke", set_mode)  # type: ignore[assignment]
    return cls


def _seconds(name: str, value: object) -> float:
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    if not isinstance(seconds, int | float) or seconds < 0:
        raise ValueError(f"{name} must be a timedelta or a non-negative number, not {value!r}")
    return float(seconds)
