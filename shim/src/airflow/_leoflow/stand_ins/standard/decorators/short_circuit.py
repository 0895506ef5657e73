import functools

from airflow.sdk.bases.decorator import task_decorator_factory

from ..operators.python import ShortCircuitOperator
from .python import _PythonDecoratedOperator


class _ShortCircuitDecoratedOperator(_PythonDecoratedOperator, ShortCircuitOperator):
    custom_operator_name = "@task.short_circuit"


short_circuit_task = functools.partial(
    task_decorator_factory, decorated_operator_class=_ShortCircuitDecoratedOperator
)
