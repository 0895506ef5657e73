from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from airflow._leoflow.outline import OperatorOutline
from airflow._leoflow.signatures import determine_kwargs, is_async_callable
from airflow.sdk.bases.branch import BaseBranchOperator
from airflow.sdk.bases.operator import BaseAsyncOperator
from airflow.sdk.bases.skipmixin import SkipMixin
from airflow.sdk.definitions.context import context_merge
from airflow.sdk.definitions.context import get_current_context as get_current_context
from airflow.sdk.exceptions import AirflowException


class PythonOperator(BaseAsyncOperator):
    """Calls a function with its arguments, and with the context's keys that it names."""

    template_fields: Sequence[str] = ("templates_dict", "op_args", "op_kwargs")
    template_fields_renderers = {"templates_dict": "json", "op_args": "py", "op_kwargs": "py"}
    ui_color = "#ffefeb"
    shallow_copy_attrs: Sequence[str] = ("python_callable", "op_kwargs")

    def __init__(
        self,
        *,
        python_callable: Callable[..., Any],
        op_args: Collection[Any] | None = None,
        op_kwargs: Mapping[str, Any] | None = None,
        templates_dict: dict[str, Any] | None = None,
        templates_exts: Sequence[str] | None = None,
        show_return_value_in_logs: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not callable(python_callable):
            raise AirflowException(f"python_callable of the task {self.task_id!r} is not callable")
        self.python_callable = python_callable
        self.op_args, self.op_kwargs = op_args or (), op_kwargs or {}
        self.templates_dict = templates_dict
        self.template_ext = templates_exts or self.template_ext
        self.show_return_value_in_logs = show_return_value_in_logs

    @property
    def is_async(self) -> bool:
        return is_async_callable(self.python_callable)

    def determine_kwargs(self, context: Mapping[str, Any]) -> Mapping[str, Any]:
        return determine_kwargs(self.python_callable, self.op_args, context)

    def execute(self, context: Any) -> Any:
        context_merge(context, self.op_kwargs, templates_dict=self.templates_dict)
        self.op_kwargs = self.determine_kwargs(context or self.op_kwargs)
        result = (
            BaseAsyncOperator.execute(self, context) if self.is_async else self.execute_callable()
        )
        self.log.info(
            "Done. Returned value was: %s",
            result if self.show_return_value_in_logs else "not shown",
        )
        return result

    def execute_callable(self) -> Any:
        from airflow.sdk.execution_time.callback_runner import create_executable_runner

        return create_executable_runner(self.python_callable).run(*self.op_args, **self.op_kwargs)

    async def aexecute(self, context: Any) -> Any:
        return await self.execute_callable()


class BranchPythonOperator(BaseBranchOperator, PythonOperator):
    def choose_branch(self, context: Any) -> Any:
        return PythonOperator.execute(self, context)


class ShortCircuitOperator(PythonOperator, SkipMixin):
    """Asks to skip what follows it, unless its function returns something true."""

    inherits_from_skipmixin = True

    def __init__(self, *, ignore_downstream_trigger_rules: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.ignore_downstream_trigger_rules = ignore_downstream_trigger_rules

    def execute(self, context: Any) -> Any:
        if not (condition := super().execute(context)) and self.downstream_task_ids:
            everything = self.ignore_downstream_trigger_rules
            after = self.get_flat_relatives() if everything else self.downstream_list
            self.skip(context["ti"], [task for task in after if not task.is_teardown])
        return condition


class BranchExternalPythonOperator(OperatorOutline, BaseBranchOperator): ...


class BranchPythonVirtualenvOperator(OperatorOutline, BaseBranchOperator): ...
