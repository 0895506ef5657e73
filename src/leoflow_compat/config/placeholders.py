"""The ${names} that matrix.toml may use for what only a run knows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from leoflow_compat.config.document import suggest

OF_SERVER = ("port", "password", "key", "data", "prefix", "smoke")
OF_CELL = ("namespace", "folder", "password", "smoke")
_PLACEHOLDER = re.compile(r"\$\{(\w+)\}")


def used(value: object) -> set[str]:
    return set(_PLACEHOLDER.findall(repr(value)))


def is_port(name: str) -> bool:
    return name.rstrip("0123456789") == "port"


def fill(value: Any, values: Mapping[str, str]) -> Any:
    """A copy of nested lists and dicts, with the placeholders in their text filled in."""
    if isinstance(value, str):
        return _PLACEHOLDER.sub(lambda match: values[match[1]], value)
    if isinstance(value, list):
        return [fill(item, values) for item in value]
    if isinstance(value, dict):
        return {key: fill(item, values) for key, item in value.items()}
    return value


def mistakes(key: str, value: object, known: Sequence[str]) -> Iterator[str]:
    for name in sorted(used(value)):
        if ("port" if is_port(name) else name) not in known:
            yield f"{key}: unknown placeholder ${{{name}}}. {suggest(name, known)}"
