"""The factories that make several operators, which run in order and share one ${name}."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field

from leoflow_compat.config.document import suggest
from leoflow_compat.operator_cases.components import S3Url, Text
from leoflow_compat.operator_cases.factory import Call, OperatorFactory, SingleOperator
from leoflow_compat.operator_cases.operators import (
    OPERATORS,
    S3CreateBucket,
    S3DeleteBucket,
    S3Put,
    SqlQuery,
)

Factory = TypeVar("Factory", bound=OperatorFactory)


def choose(data: Any, factories: Mapping[str, type[Factory]]) -> Factory:
    """Validate a case with the factory that its `type` names."""
    if not isinstance(data, dict):
        raise ValueError("must be a table with a type key.")
    if "type" not in data:
        raise ValueError(f"type: this key is required. {suggest('', factories)}")
    if (kind := str(data["type"])) not in factories:
        raise ValueError(f'type: there is no "{kind}" here. {suggest(kind, factories)}')
    return factories[kind].model_validate(data)


Step = Annotated[SingleOperator, BeforeValidator(lambda data: choose(data, OPERATORS))]


class Group(OperatorFactory):
    step: list[Step] = Field(min_length=1)

    def before(self) -> list[SingleOperator]:
        return []

    def after(self) -> list[SingleOperator]:
        return []

    def make_calls(self, conn_id: str | None) -> list[Call]:
        conn_id = self.conn_id or conn_id
        first, last = (
            [call for factory in factories for call in factory.make_calls(conn_id)]
            for factories in (self.before(), self.after())
        )
        taken = {call["task_id"] for call in (*first, *last)}
        steps = []
        for number, step in enumerate(self.step, 1):
            try:
                steps += step.make_calls(conn_id)
                claim(step.get_task_id(), taken, "group")
            except ValueError as error:
                raise ValueError(f"step[{number}].{error}") from None
        calls = [*first, *steps, *last]
        for call in calls:
            call["task_id"] = f"{self.get_task_id()}.{call['task_id']}"
        return calls


def claim(task_id: str, taken: set[str], scope: str) -> None:
    if task_id in taken:
        raise ValueError(f'task_id: "{task_id}" is used twice in this {scope}. Set another.')
    taken.add(task_id)


class SqlTable(Group):
    """Runs its steps on a table called ${name}."""

    columns: Text
    values: Text

    def before(self) -> list[SingleOperator]:
        create = f"CREATE TABLE ${{name}} ({self.columns})"
        fill = f"INSERT INTO ${{name}} VALUES {self.values}"
        return [SqlQuery(type="sql", task_id="create_table", sql=[create, fill])]

    def after(self) -> list[SingleOperator]:
        return [SqlQuery(type="sql", task_id="drop_table", sql="DROP TABLE ${name}")]


class S3Bucket(Group):
    """Runs its steps on a bucket called ${name}."""

    objects: dict[Text, str] = Field(default_factory=dict)

    def before(self) -> list[SingleOperator]:
        puts = (
            S3Put(
                type="s3_put", task_id=f"put_{n}", url=S3Url(bucket="${name}", key=key), data=data
            )
            for n, (key, data) in enumerate(self.objects.items(), 1)
        )
        return [S3CreateBucket(type="s3_create_bucket", task_id="create_bucket"), *puts]

    def after(self) -> list[SingleOperator]:
        return [S3DeleteBucket(type="s3_delete_bucket", task_id="delete_bucket", force_delete=True)]


GROUPS: dict[str, type[Group]] = {"group": Group, "sql_table": SqlTable, "s3_bucket": S3Bucket}
