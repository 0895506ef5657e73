"""The base of what the harness stores as JSON, and how such a file is read and written."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json
from typing_extensions import Self

from leoflow_compat.config.document import dotted
from leoflow_compat.errors import CompatError
from leoflow_compat.results import conflict
from leoflow_compat.results.conflict import ConflictError
from leoflow_compat.system.storage import write_atomically

SCHEMA = 1
MAX_BYTES = 50_000_000


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True, serialize_by_alias=True, defer_build=True, allow_inf_nan=False
    )


class Stored(Record):
    """A record that is a whole file."""

    schema_: int = Field(default=SCHEMA, alias="schema")

    def render(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    def save(self, path: Path) -> None:
        write_atomically(path, self.render())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > MAX_BYTES:
                raise CompatError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
            return cls.parse(path.read_bytes(), path)
        except OSError as error:
            raise CompatError(f"{path}: {error.strerror}.") from None

    @classmethod
    def parse(cls, content: bytes, path: Path) -> Self:
        try:
            data = from_json(content, allow_inf_nan=False)
            schema = data.get("schema") if isinstance(data, dict) else None
            if not isinstance(schema, int):
                raise CompatError(f"{path} has no schema number, so the harness did not write it.")
            if schema > SCHEMA:
                raise CompatError(
                    f"{path} has schema {schema}, newer than {SCHEMA}. Upgrade to read it."
                )
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            why = f"{dotted(first['loc'])}: {first['msg']}"
            raise CompatError(f"{path} is damaged: {why}.") from None
        except ValueError:
            if conflict.is_in(content):
                raise ConflictError(f"{path} has a merge conflict.") from None
            raise CompatError(f"{path} is truncated, damaged or not JSON.") from None
