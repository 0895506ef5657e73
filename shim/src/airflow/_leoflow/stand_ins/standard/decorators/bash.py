import functools
from collections.abc import Sequence
from typing import Any

from airflow.sdk.bases.decorator import DecoratedOperator, task_decorator_factory
from airflow.sdk.definitions._internal.types import SET_DURING_EXECUTION
from airflow.sdk.definitions.context import context_merge

from ..operators.bash import BashOperator


class _BashDecoratedOperator(DecoratedOperator, BashOperator):
    """Runs the command that a function returns."""

    template_fields: Sequence[str] = ("op_args", "op_kwargs", *BashOperator.template_fields)
    custom_operator_name = "@task.bash"

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(bash_command=SET_DURING_EXECUTION, **kwargs)

    def execute(self, context: Any) -> Any:
        from airflow._leoflow.task_context import completed

        context_merge(context, self.op_kwargs)
        kwargs = self.determine_kwargs(context or self.op_kwargs)
        command = self.python_callable(*self.op_args, **kwargs)
        if not isinstance(command, str) or not command.strip():
            raise TypeError("A @task.bash function must return a command")
        self.bash_command = self.render_template(command, completed(context, self))
        return super().execute(context)


bash_task = functools.partial(
    task_decorator_factory, decorated_operator_class=_BashDecoratedOperator
)
