"""Which Leoflow release, and so which Airflow minor, a DAG author means."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from leoflow_compat.config import grid
from leoflow_compat.config.document import known_minor
from leoflow_compat.errors import CompatError

_REFUSES_UNKNOWN_KEYS = (0, 4, 3)
_LAST_PATCH = 10**9


class Release(NamedTuple):
    leoflow: str | None
    """None if matrix.toml names no release at all."""
    minor: str

    @property
    def refuses_unknown_keys(self) -> bool:
        return self.leoflow is None or _number(self.leoflow) >= _REFUSES_UNKNOWN_KEYS


def choose(entries: Iterable[Mapping[str, Any]], leoflow: str | None, minor: str | None) -> Release:
    """`entries` are the [[airflow]] tables of matrix.toml. What is not given follows the other."""
    listed = {grid.minor_of(each["version"]): each.get("leoflow", []) for each in entries}
    minors = grid.in_order(listed)
    ranges = [(text.split(" to "), each) for each in minors for text in listed[each]]
    ranges.sort(key=lambda pair: _number(pair[0][-1]))
    minor = None if minor is None else known_minor(minor, minors)
    if leoflow is None:
        own = [pair for pair in ranges if pair[1] == minor] or ranges
        ends, newest = own[-1] if own else ([None], minors[-1])
        return Release(ends[-1], minor or newest)
    leoflow = leoflow.removeprefix("v")
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9}){1,2}", leoflow):
        for ends, its_minor in ranges:
            if _number(ends[0], patch=0) <= _number(leoflow) <= _number(ends[-1]):
                return Release(leoflow, minor or its_minor)
    known = ", ".join(" to ".join(ends) for ends, _ in ranges) or "none"
    raise CompatError(f'"{leoflow}" is not a known Leoflow release. These are: {known}.')


def _number(release: str, patch: int = _LAST_PATCH) -> tuple[int, ...]:
    """A line such as 0.4 stands for its last release."""
    return (*(int(part) for part in release.split(".") if part.isdecimal()), patch)[:3]
