import os
from typing import Any, NoReturn

from airflow._leoflow import environment, masking, unknown
from airflow._leoflow.refusal import NO_DATABASE, refusal
from airflow.sdk.definitions._internal.types import NOTSET
from airflow.sdk.exceptions import AirflowRuntimeError, ErrorResponse, ErrorType

_READ_ONLY = f"{NO_DATABASE} Change variables in Leoflow."


class Variable:
    """A value that Leoflow delivers in `AIRFLOW_VAR_<KEY>`."""

    def __init__(self, key: str, value: Any = None, description: str | None = None) -> None:
        self.key, self.value, self.description = key, value, description

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    @classmethod
    def get(cls, key: str, default: Any = NOTSET, deserialize_json: bool = False) -> Any:
        try:
            return environment.get_variable(key, deserialize_json=deserialize_json)
        except KeyError:
            if default is not NOTSET:
                masking.add(default, key)
                return default
            if unknown.make:
                return unknown.make(f"the variable {key!r}")
            detail = {"message": f"Variable {key} not found"}
            raise AirflowRuntimeError(ErrorResponse(ErrorType.VARIABLE_NOT_FOUND, detail)) from None

    @classmethod
    def keys(cls, prefix: str | None = None) -> list[str]:
        """Return the keys in lower case, as the environment does not keep theirs."""
        start = environment.VAR_ENV_PREFIX
        names = (name for name in os.environ if name.startswith(start + (prefix or "").upper()))
        return sorted(name.removeprefix(start).lower() for name in names)

    @classmethod
    def set(cls, *args: Any, **kwargs: Any) -> NoReturn:
        raise refusal("Setting a variable", _READ_ONLY)

    @classmethod
    def delete(cls, *args: Any, **kwargs: Any) -> NoReturn:
        raise refusal("Deleting a variable", _READ_ONLY)

    @classmethod
    async def aget(cls, key: str, default: Any = NOTSET, deserialize_json: bool = False) -> Any:
        return cls.get(key, default, deserialize_json)

    @classmethod
    async def akeys(cls, prefix: str | None = None) -> list[str]:
        return cls.keys(prefix)

    @classmethod
    async def aset(cls, *args: Any, **kwargs: Any) -> NoReturn:
        cls.set()

    @classmethod
    async def adelete(cls, *args: Any, **kwargs: Any) -> NoReturn:
        cls.delete()
