"""Ends the message for a missing name. The shim takes the blame only for what Airflow has."""

import functools
import os

_LACKS = ": the Leoflow shim lacks it"


def why_no_module(module: str) -> str:
    return _LACKS if module in _names() else ": Airflow 3 has no such module"


def why_no_name(module: str, name: str) -> str:
    # Python and libraries probe every module for special names.
    if name.startswith("__"):
        return ""
    known = _names()
    return _LACKS if f"{module}.{name}" in known or name in known.get(module, "").split() else ""


@functools.cache
def _names() -> dict[str, str]:
    """Each module of the newest Airflow, with its names if the shim has the module too."""
    with open(os.path.join(os.path.dirname(__file__), "airflow_names.txt"), encoding="utf-8") as f:
        return {module: names for module, _, names in (line[:-1].partition(" ") for line in f)}
