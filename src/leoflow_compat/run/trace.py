"""What a cell's stages note on the way: its log, and where its time goes."""

import contextlib
import time
from collections.abc import Iterator
from typing import Literal


class Trace:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.seconds: dict[str, float] = {}
        self.started = time.monotonic()

    def log(self, *lines: str) -> None:
        self.lines += lines

    @contextlib.contextmanager
    def timing(self, stage: Literal["venv", "services", "tests"]) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self.seconds[stage] = self.seconds.get(stage, 0) + time.monotonic() - started
