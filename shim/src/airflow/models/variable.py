from typing import Any

from airflow.sdk.definitions import variable as sdk
from airflow.sdk.definitions._internal.types import NOTSET
from airflow.sdk.exceptions import AirflowRuntimeError


class Variable:
    """The older class. It calls its default `default_var`, and raises KeyError."""

    set = update = sdk.Variable.set
    delete = sdk.Variable.delete

    @classmethod
    def get(
        cls,
        key: str,
        default_var: Any = NOTSET,
        deserialize_json: bool = False,
        team_name: str | None = None,
    ) -> Any:
        try:
            return sdk.Variable.get(key, default_var, deserialize_json)
        except AirflowRuntimeError:
            raise KeyError(f"Variable {key} does not exist.") from None

    @classmethod
    def setdefault(
        cls, key: str, default: Any, description: str | None = None, deserialize_json: bool = False
    ) -> Any:
        value = cls.get(key, None, deserialize_json)
        return sdk.Variable.set(key, default) if value is None else value
