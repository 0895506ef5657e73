import functools
from collections.abc import Sequence
from typing import Any

from airflow.sdk.bases.decorator import DecoratedOperator, task_decorator_factory

from ..operators.python import PythonOperator


class _PythonDecoratedOperator(DecoratedOperator, PythonOperator):
    template_fields: Sequence[str] = PythonOperator.template_fields
    custom_operator_name = "@task"

    def __init__(self, **kwargs: Any) -> None:
        call = {name: kwargs[name] for name in ("python_callable", "op_args", "op_kwargs")}
        super().__init__(kwargs_to_upstream=call, **kwargs)


python_task = functools.partial(
    task_decorator_factory, decorated_operator_class=_PythonDecoratedOperator
)
