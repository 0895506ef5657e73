from typing import Any

from airflow.sdk.bases.operator import BaseOperator


class EmptyOperator(BaseOperator):
    ui_color = "#e8f7e4"
    inherits_from_empty_operator = True

    def execute(self, context: Any) -> None: ...
