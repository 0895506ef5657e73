"""Work that many cells need and that a run does once."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Generic, TypeVar

T = TypeVar("T")


class Once(Generic[T]):
    """The first caller for a key does the work. The others get its value, or its error."""

    def __init__(self) -> None:
        self._outcomes: dict[Hashable, Future[T]] = {}
        self._mutex = threading.Lock()

    def get(self, key: Hashable, work: Callable[[], T]) -> T:
        with self._mutex:
            first = key not in self._outcomes
            outcome = self._outcomes.setdefault(key, Future())
        if first:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)
        return outcome.result()
