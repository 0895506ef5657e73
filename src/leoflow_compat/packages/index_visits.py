"""Spares an author's repeated runs the package index, which would take most of their time."""

import contextlib
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TypeVar

from leoflow_compat.errors import InfrastructureError
from leoflow_compat.system.storage import digest, holds, remove, write_atomically

T = TypeVar("T")


class IndexVisits:
    """Notes what uv has asked the index today. For the rest of the day, its cache can answer."""

    def __init__(self, root: Path) -> None:
        self._folder = root / "index-visits"

    def ask(self, question: object, ask_uv: Callable[[bool], T]) -> T:
        """`ask_uv` is told whether to stay offline. `question` is all that decides what it needs.

        Offline, uv passes over the releases that it has not cached, so a new question goes online.
        """
        note, today = self._folder / digest(question), str(date.today())
        if holds(note, today):
            with contextlib.suppress(InfrastructureError):
                return ask_uv(True)
        answer = ask_uv(False)
        write_atomically(note, today)
        return answer

    def forget(self) -> None:
        remove(self._folder)
