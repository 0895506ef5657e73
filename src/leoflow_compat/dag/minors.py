"""Which Airflow minor a DAG author means."""

from collections.abc import Iterable, Mapping
from typing import Any

from leoflow_compat.config import grid
from leoflow_compat.config.document import known_minor

HELP = "the Airflow minor; default: that of the newest Leoflow release"


def choose(releases: Iterable[Mapping[str, Any]], wanted: str | None) -> str:
    """`releases` are the [[airflow]] entries of matrix.toml."""
    leoflow = {grid.minor_of(each["version"]): each.get("leoflow", []) for each in releases}
    minors = grid.in_order(leoflow)
    if wanted is not None:
        return known_minor(wanted, minors)

    def newest_leoflow(minor: str) -> list[int]:
        last = (each.rpartition(" to ")[2] for each in leoflow[minor])
        numbered = ([int(n) for n in each.split(".") if n.isdecimal()] for each in last)
        return max(numbered, default=[])

    return max(reversed(minors), key=newest_leoflow)
