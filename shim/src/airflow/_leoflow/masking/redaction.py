"""Copies of values without their secrets."""

import enum
import functools
from collections.abc import Callable
from typing import Any

from airflow._leoflow.masking.names import is_harmless, is_sensitive

FAILED = "<redaction-failed>"
_CONTAINERS = (dict, list, tuple)
# A log repeats its keys, and the settings that make one sensitive do not change in a task.
_is_sensitive_key = functools.lru_cache(maxsize=4096)(is_sensitive)


def redact_members(item: Any, redact: Callable[[Any, Any], Any]) -> Any:
    """Apply `redact(member, name)` to what an item holds. Any other item is returned as it is."""
    if isinstance(item, enum.Enum):
        return redact(item.value, None)
    if isinstance(item, dict):
        return {key: redact(field, key) for key, field in item.items()}
    if isinstance(item, list | tuple | set):
        members = [redact(member, None) for member in item]
        return members if isinstance(item, list) else tuple(members)
    if type(item).__name__ == "V1EnvVar":  # Kubernetes' variable, whose name is a field.
        fields = item.to_dict()
        return redact(fields, None) | {"value": redact(fields["value"], fields["name"])}
    return item


def hide_all(item: Any, replacement: str = "***") -> Any:
    if isinstance(item, str):
        return replacement
    return redact_members(item, lambda member, _: hide_all(member, replacement))


def hide_sensitive_fields(value: Any) -> Any:
    """Hide each text under a sensitive key. A value that has none is returned itself."""
    try:
        return _hide_fields(value) if isinstance(value, _CONTAINERS) else value
    except RecursionError:
        return FAILED


def _hide_fields(value: Any) -> Any:
    changes = {}
    is_mapping = isinstance(value, dict)
    for key, field in value.items() if is_mapping else enumerate(value):
        if is_mapping and _is_sensitive_key(key):
            if not is_harmless(key, field):
                changes[key] = hide_all(field)
        elif isinstance(field, _CONTAINERS) and (hidden := _hide_fields(field)) is not field:
            changes[key] = hidden
    if not changes:
        return value
    if is_mapping:
        return {**value, **changes}
    members = [changes.get(position, member) for position, member in enumerate(value)]
    return members if isinstance(value, list) else tuple(members)
