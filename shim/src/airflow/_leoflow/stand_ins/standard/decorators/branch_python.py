import functools

from airflow.sdk.bases.decorator import task_decorator_factory

from ..operators.python import BranchPythonOperator
from .python import _PythonDecoratedOperator


class _BranchPythonDecoratedOperator(_PythonDecoratedOperator, BranchPythonOperator):
    custom_operator_name = "@task.branch"


branch_task = functools.partial(
    task_decorator_factory, decorated_operator_class=_BranchPythonDecoratedOperator
)
