"""Deadlines as descriptions. Only a scheduler watches them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any


class BaseDeadlineReference: ...


class DagRunLogicalDateDeadline(BaseDeadlineReference): ...


class DagRunQueuedAtDeadline(BaseDeadlineReference): ...


@dataclass
class FixedDatetimeDeadline(BaseDeadlineReference):
    _datetime: datetime


@dataclass
class AverageRuntimeDeadline(BaseDeadlineReference):
    max_runs: int = 10
    min_runs: int | None = None


@dataclass(frozen=True)
class VariableInterval:
    key: str


@dataclass
class DeadlineAlert:
    reference: BaseDeadlineReference
    interval: Any
    callback: Any
    name: str | None = None


class DeadlineReference:
    class TYPES:
        DAGRUN_CREATED = (DagRunLogicalDateDeadline, FixedDatetimeDeadline, AverageRuntimeDeadline)
        DAGRUN_QUEUED = (DagRunQueuedAtDeadline,)
        DAGRUN = DAGRUN_CREATED + DAGRUN_QUEUED

    DAGRUN_LOGICAL_DATE = DagRunLogicalDateDeadline()
    DAGRUN_QUEUED_AT = DagRunQueuedAtDeadline()
    AVERAGE_RUNTIME = AverageRuntimeDeadline

    @classmethod
    def FIXED_DATETIME(cls, dt: datetime) -> FixedDatetimeDeadline:
        return FixedDatetimeDeadline(dt)

    @classmethod
    def register_custom_reference(
        cls, reference_class: type, deadline_reference_type: Any = None
    ) -> type:
        setattr(cls, reference_class.__name__, reference_class())
        return reference_class


def deadline_reference(deadline_reference_type: Any = None) -> Any:
    register = DeadlineReference.register_custom_reference
    bare = isinstance(deadline_reference_type, type)
    return register(deadline_reference_type) if bare else register
