"""What `from dexaflow import dbt_group` gives where Leoflow's own runtime is not installed."""

from typing import Any, NoReturn

from airflow._leoflow.refusal import refusal
from airflow.sdk.bases.operator import BaseOperator


class DbtGroup(BaseOperator):
    """Marks the place in a DAG where Leoflow's compiler puts a dbt project's tasks."""

    custom_operator_name = "dbt_group"

    def execute(self, context: Any) -> NoReturn:
        raise refusal("Running a dbt group as one task", "Its compiler makes a task of each model.")


def dbt_group(name: str) -> DbtGroup:
    return DbtGroup(task_id=name)
