"""How the options of DAGs and tasks are converted and checked."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any

from airflow.sdk.api.datamodels._generated import TriggerRule


def check_types(values: Mapping[str, Any], kinds: dict[Any, str], owner: str) -> None:
    """`kinds` gives, for each type, the space-separated names of its options. None is allowed."""
    for kind, names in kinds.items():
        for name in names.split():
            if (value := values[name]) is not None and not isinstance(value, kind):
                raise TypeError(f"{name!r} of {owner} cannot be {type(value).__name__}: {value!r}")


def utc(value: Any) -> Any:
    if value is None:
        return None
    from airflow.sdk.timezone import convert_to_utc

    return convert_to_utc(value)


def duration(value: Any) -> Any:
    return value if value is None or isinstance(value, timedelta) else timedelta(seconds=value)


def retries(value: Any) -> int:
    try:
        return int(value or 0)
    except ValueError:
        raise TypeError(f"'retries' must be an int, not {value!r}") from None


def trigger_rule(value: Any) -> TriggerRule:
    if value not in list(TriggerRule):
        rules = ", ".join(rule.value for rule in TriggerRule)
        raise ValueError(f"The trigger_rule must be one of {rules}, not {value!r}")
    return TriggerRule(value)


def resources(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    from airflow.sdk.definitions.operator_resources import Resources

    return Resources(**value)


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Collection) else [value] if value else []


def document(text: str | None) -> str | None:
    """A text that names a Markdown file stands for what the file holds."""
    if isinstance(text, str) and text.endswith(".md"):
        try:
            with open(text, encoding="utf-8-sig") as file:
                return file.read()
        except OSError:
            return text
    return text
