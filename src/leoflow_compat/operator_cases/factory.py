"""What every factory is: a model that a case's `type` chooses, and that makes operator calls."""

import re
from typing import Any, ClassVar, Literal, TypedDict

from pydantic import Field, model_validator

from leoflow_compat.operator_cases.components import (
    ExpectedError,
    OperatorClass,
    OperatorComponent,
    Table,
    TaskId,
    Text,
    Value,
)

EXPECTATIONS = {"returns", "includes", "raises"}


class Call(TypedDict):
    """One operator, as run/incell/leoflow_cases.py constructs, executes and checks it."""

    task_id: str
    module: str
    name: str
    arguments: dict[str, Any]
    expect: dict[str, Any]


class OperatorFactory(OperatorComponent):
    type: str
    task_id: TaskId | None = None
    conn_id: Text | None = None

    @property
    def default_task_id(self) -> str:
        return self.type

    def get_task_id(self) -> str:
        return self.task_id or self.default_task_id

    def make_calls(self, conn_id: str | None) -> list[Call]:
        """The calls, in the order to run them. `conn_id` is the file's or the group's.

        Raises ValueError, starting with the key, for what only that context shows to be wrong.
        """
        raise NotImplementedError


class SingleOperator(OperatorFactory):
    """Makes one operator. A subclass's own fields are that operator's arguments."""

    path: ClassVar[str]
    conn_argument: ClassVar[str | None] = "conn_id"

    args: Table = Field(default_factory=dict)
    returns: Value = None
    includes: Table | None = Field(default=None, min_length=1)
    raises: ExpectedError | None = None
    links: dict[str, Text] | None = Field(default=None, min_length=1)

    @model_validator(mode="after")
    def _expects_one_thing(self) -> "SingleOperator":
        if len(given := sorted(self.model_fields_set & EXPECTATIONS)) > 1:
            raise ValueError(f"{' and '.join(given)} exclude each other. Keep one")
        if self.raises and self.links:
            raise ValueError("links and raises exclude each other. Keep one")
        return self

    def operator_class(self) -> OperatorClass:
        return OperatorClass.model_validate(self.path)

    def arguments(self) -> dict[str, Any]:
        return self.model_dump(exclude=set(SingleOperator.model_fields), exclude_none=True)

    def make_calls(self, conn_id: str | None) -> list[Call]:
        arguments = self.arguments()
        if self.conn_argument:
            if not (conn_id := self.conn_id or conn_id):
                raise ValueError("conn_id: this key is required, here or at the top of the file.")
            arguments[self.conn_argument] = conn_id
        if twice := sorted(self.args.keys() & {"task_id", *arguments}):
            raise ValueError(f"args.{twice[0]}: the case's own keys set this argument. Remove it.")
        operator = self.operator_class()
        call = Call(
            task_id=self.get_task_id(),
            module=operator.module,
            name=operator.name,
            arguments=arguments | self.args,
            expect=self.model_dump(include=self.model_fields_set & {*EXPECTATIONS, "links"}),
        )
        return [call]


class AnyOperator(SingleOperator):
    """Any operator class, so that a new provider's cases need no factory of their own."""

    conn_argument = None

    operator: OperatorClass = Field(alias="class")

    @model_validator(mode="after")
    def _has_no_conn_id(self) -> "AnyOperator":
        if self.conn_id:
            raise ValueError("conn_id: move it into args, under the name that the operator uses")
        return self

    @property
    def default_task_id(self) -> str:
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", self.operator.name)
        return words.lower().removesuffix("_operator")

    def operator_class(self) -> OperatorClass:
        return self.operator

    def arguments(self) -> dict[str, Any]:
        return {}


class Sensor(SingleOperator):
    """What every sensor's case has. By default it pokes once, so no case waits for a week."""

    mode: Literal["poke", "reschedule"] = "poke"
    timeout: float = Field(default=0, ge=0, le=60)
    poke_interval: float = Field(default=0.05, ge=0)


class AnySensor(AnyOperator, Sensor):
    def arguments(self) -> dict[str, Any]:
        return {"mode": self.mode, "timeout": self.timeout, "poke_interval": self.poke_interval}
