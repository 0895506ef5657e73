"""Triggers. An operator builds one to defer to; running it is a triggerer's job."""

import abc
import dataclasses
from collections.abc import AsyncIterator
from datetime import timedelta
from typing import Any

from airflow.sdk.definitions._internal.logging_mixin import LoggingMixin
from airflow.sdk.definitions._internal.templater import Templater


class BaseTrigger(abc.ABC, Templater, LoggingMixin):
    queue: str | None = None
    task_instance: Any = None
    trigger_id = task_id = None

    def __init__(self, **kwargs: Any) -> None:
        super().__init__()

    @abc.abstractmethod
    def serialize(self) -> tuple[str, dict[str, Any]]: ...

    @abc.abstractmethod
    def run(self) -> AsyncIterator["TriggerEvent"]: ...

    async def cleanup(self) -> None:
        return None

    async def on_kill(self) -> None:
        return None


class BaseEventTrigger(BaseTrigger):
    def __init__(self, *, queue: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.queue = queue
        self.asset_state_store: Any = None


class TriggerEvent:
    def __init__(self, payload: Any, **kwargs: Any) -> None:
        self.payload = payload

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"TriggerEvent<{self.payload!r}>"


class BaseTaskEndEvent(TriggerEvent):
    task_instance_state: str

    def __init__(self, *, xcoms: dict[str, Any] | None = None, **kwargs: Any) -> None:
        super().__init__(self.task_instance_state)
        self.xcoms = xcoms


class TaskSuccessEvent(BaseTaskEndEvent):
    task_instance_state = "success"


class TaskFailedEvent(BaseTaskEndEvent):
    task_instance_state = "failed"


class TaskSkippedEvent(BaseTaskEndEvent):
    task_instance_state = "skipped"


@dataclasses.dataclass
class StartTriggerArgs:
    trigger_cls: str
    next_method: str
    trigger_kwargs: dict[str, Any] | None = None
    next_kwargs: dict[str, Any] | None = None
    timeout: timedelta | None = None
