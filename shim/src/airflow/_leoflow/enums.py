"""Airflow's core has twins of the SDK's enumerations, which print as their bare values."""

from enum import Enum
from typing import Any


class _PrintsValue(str, Enum):
    def __str__(self) -> str:
        return str(self.value)


def core_twin(source: type[Enum], module: str, **renamed: str) -> Any:
    make: Any = _PrintsValue
    return make(
        source.__name__,
        {renamed.get(member.name, member.name): member.value for member in source},
        module=module,
    )
