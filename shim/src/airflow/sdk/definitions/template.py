from typing import Any

from airflow.sdk.definitions._internal.templater import LiteralValue


def literal(value: Any) -> LiteralValue:
    return LiteralValue(value)
