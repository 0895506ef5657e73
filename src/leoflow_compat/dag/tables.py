"""Reads the tables in data/: a distribution a line, then the names that lead to it."""

import functools
from pathlib import Path

from packaging.utils import canonicalize_name

FOLDER = Path(__file__).with_name("data")


def connectors() -> dict[str, str]:
    """The provider of each name that `connectors` may hold."""
    return _read("connectors.txt")


def airflow_modules() -> dict[str, str]:
    """The distribution of each module that comes with Airflow."""
    return _read("airflow_packages.txt")


def came_with_airflow(name: str) -> str | None:
    """The distribution that holds this module or has this name, if Airflow brings it."""
    modules, parts = airflow_modules(), name.split(".")
    prefixes = (".".join(parts[:count]) for count in range(len(parts), 0, -1))
    named = name if name in modules.values() else None
    return next((modules[prefix] for prefix in prefixes if prefix in modules), named)


@functools.cache
def _read(file: str) -> dict[str, str]:
    lines = (FOLDER / file).read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if line and not line.startswith("#"))
    return {name: canonicalize_name(owner) for owner, *names in rows for name in names}
