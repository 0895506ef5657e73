"""Mapped tasks, as nodes of the graph. Only a scheduler can expand one."""

from typing import Any, NoReturn

from airflow._leoflow import default_args
from airflow._leoflow.refusal import NO_SCHEDULER, refusal
from airflow.sdk.bases.operator import BaseOperator
from airflow.sdk.definitions._internal import expandinput
from airflow.sdk.definitions._internal.contextmanager import DagContext, TaskGroupContext
from airflow.sdk.definitions.xcom_arg import XComArg


class OperatorPartial:
    """The fixed arguments of a task that is yet to be mapped."""

    def __init__(self, operator_class: type[BaseOperator], kwargs: dict[str, Any]) -> None:
        expandinput.refuse_unknown(kwargs, operator_class._keywords())
        dag = kwargs.get("dag") or DagContext.get_current()
        group = kwargs.get("task_group") or TaskGroupContext.get_current(dag)
        self.operator_class = operator_class
        self.kwargs = {**kwargs, "dag": dag, "task_group": group}

    def expand(self, **mapped_kwargs: Any) -> "MappedOperator":
        expandinput.refuse_unknown(mapped_kwargs, self.operator_class._keywords())
        return self._mapped(expandinput.from_arguments(mapped_kwargs, self.kwargs))

    def expand_kwargs(self, kwargs: Any, *, strict: bool = True) -> "MappedOperator":
        return self._mapped(expandinput.from_calls(kwargs))

    def _mapped(self, expand_input: expandinput.ExpandInput) -> "MappedOperator":
        return MappedOperator(
            operator_class=self.operator_class, expand_input=expand_input, **self.kwargs
        )


class MappedOperator(BaseOperator):
    """It has the options of any task. The mapped class's own arguments are only kept."""

    is_mapped = True

    def __init__(
        self,
        *,
        operator_class: type[BaseOperator],
        expand_input: expandinput.ExpandInput,
        **kwargs: Any,
    ) -> None:
        self._operator_class, self.expand_input = operator_class, expand_input
        self.partial_kwargs = kwargs
        common = default_args.keywords(BaseOperator)
        super().__init__(**{name: kwargs[name] for name in kwargs.keys() & common})
        if self.get_closest_mapped_task_group():
            raise NotImplementedError("A task in a mapped group cannot be mapped itself")
        rendered = [kwargs[name] for name in kwargs if name in operator_class.template_fields]
        XComArg.apply_upstream_relationship(self, [expand_input, rendered])

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("partial_kwargs", ()):
            raise AttributeError(f"A mapped task has no attribute {name!r}")
        return self.partial_kwargs[name]

    def __repr__(self) -> str:
        return f"<Mapped({self.task_type}): {self.task_id}>"

    @property
    def operator_class(self) -> type:
        return self._operator_class

    def execute(self, context: Any) -> NoReturn:
        raise refusal(f"Running the mapped task {self.task_id!r}", NO_SCHEDULER)
