"""The parts that factories are made of. Some can be written in a short form, as one string."""

import json
import re
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

Text = Annotated[str, Field(min_length=1)]


def _plain(value: Any) -> Any:
    """Calls travel as JSON, which has no dates, infinity or NaN."""
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("holds a date, a time, inf or nan. Put it in quotes") from None
    return value


def _task_id(value: str) -> str:
    if not re.fullmatch(r"[\w-]{1,100}", value, re.ASCII):
        raise ValueError("use 1 to 100 letters, digits, underscores and hyphens")
    return value


Value = Annotated[Any, AfterValidator(_plain)]
Table = Annotated[dict[str, Any], AfterValidator(_plain)]
TaskId = Annotated[str, AfterValidator(_task_id)]


class OperatorComponent(BaseModel):
    """Data that is checked strictly: no unknown key, and no value of another type."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


class ShortForm(OperatorComponent):
    """A component that also reads its fields out of one string."""

    example: ClassVar[str]

    @classmethod
    def parse(cls, text: str) -> dict[str, Any] | None:
        """The fields that the text stands for, or None if it has another shape."""
        raise NotImplementedError

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        fields = cls.parse(value) if isinstance(value, str) else value
        if not isinstance(fields, dict | cls):
            raise ValueError(f'write it as in "{cls.example}"')
        return fields


class OperatorClass(ShortForm):
    example = "airflow.providers.standard.operators.bash.BashOperator"

    module: Text
    name: Text

    @classmethod
    def parse(cls, text: str) -> dict[str, Any] | None:
        module, _, name = text.rpartition(".")
        valid = module and all(part.isidentifier() for part in text.split("."))
        return {"module": module, "name": name} if valid else None


class ExpectedError(ShortForm):
    """The name of the error's class, or of one of its bases, and text that its message holds."""

    example = "AirflowException: 404"

    name: Text
    message: str = ""

    @classmethod
    def parse(cls, text: str) -> dict[str, Any] | None:
        name, _, message = map(str.strip, text.partition(":"))
        return {"name": name, "message": message} if name.isidentifier() else None


class Endpoint(ShortForm):
    """A path and query on the connection's server. It names no server of its own."""

    example = "/items?page=2"

    path: str
    query: str = ""

    @classmethod
    def parse(cls, text: str) -> dict[str, Any] | None:
        path, _, query = text.partition("?")
        return None if "://" in path else {"path": path, "query": query}

    def __str__(self) -> str:
        return f"{self.path}?{self.query}" if self.query else self.path


class S3Url(ShortForm):
    example = "s3://${name}/folder/file.csv"

    bucket: Text
    key: str = ""

    @classmethod
    def parse(cls, text: str) -> dict[str, Any] | None:
        # Not urlsplit: in a key, "?" and "#" are ordinary characters.
        bucket, _, key = text.removeprefix("s3://").partition("/")
        return {"bucket": bucket, "key": key} if text.startswith("s3://") and bucket else None
