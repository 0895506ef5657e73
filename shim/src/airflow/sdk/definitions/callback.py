"""What a scheduler would call when a deadline is missed."""

from collections.abc import Callable
from typing import Any

from airflow.sdk.module_loading import qualname


class Callback:
    def __init__(
        self, callback_callable: Callable[..., Any] | str, kwargs: dict[str, Any] | None = None
    ) -> None:
        given, self.kwargs = callback_callable, kwargs or {}
        self.path = given.strip() if isinstance(given, str) else qualname(given, use_qualname=True)


class AsyncCallback(Callback):
    def __init__(
        self,
        callback_callable: Callable[..., Any] | str,
        kwargs: dict[str, Any] | None = None,
        *,
        queue: str | None = None,
    ) -> None:
        super().__init__(callback_callable, kwargs)
        self.queue = queue


class SyncCallback(Callback):
    def __init__(
        self,
        callback_callable: Callable[..., Any] | str,
        kwargs: dict[str, Any] | None = None,
        executor: str | None = None,
    ) -> None:
        super().__init__(callback_callable, kwargs)
        self.executor = executor
