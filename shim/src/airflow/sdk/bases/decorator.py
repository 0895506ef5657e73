"""The parts of `@task`, on which providers also build their own decorators."""

import functools
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Generic, ParamSpec, Protocol, TypeVar, cast, overload

from airflow._leoflow import signatures
from airflow._leoflow.signatures import KeywordParameters as KeywordParameters
from airflow._leoflow.signatures import determine_kwargs as determine_kwargs
from airflow._leoflow.signatures import is_async_callable as is_async_callable
from airflow.sdk.bases.operator import BaseOperator
from airflow.sdk.definitions._internal import expandinput
from airflow.sdk.definitions._internal.contextmanager import DagContext, TaskGroupContext
from airflow.sdk.definitions.context import KNOWN_CONTEXT_KEYS
from airflow.sdk.definitions.xcom_arg import XComArg

FParams = ParamSpec("FParams")
FReturn = TypeVar("FReturn")
_OWN_DECORATOR = re.compile(r"(\w+\.)*(task|setup|teardown)\b")


def get_unique_task_id(task_id: str, dag: Any = None, task_group: Any = None) -> str:
    """Return `task_id`, or if its group has it already, `task_id__1`, `task_id__2` and so on."""
    if not (dag := dag or DagContext.get_current()):
        return task_id
    group = task_group or TaskGroupContext.get_current(dag)
    if group.child_id(task_id) not in dag.task_dict:
        return task_id
    stem = re.sub(r"__\d+$", "", task_id)
    return f"{stem}__{dag.highest_suffix.get(group.child_id(stem), 0) + 1}"


def is_decorated_task(f: object) -> bool:
    return getattr(f, "_airflow_is_task_decorator", False)


def _context_keys(group: Any) -> set[str]:
    keys = set(KNOWN_CONTEXT_KEYS)
    while group:
        keys.update(getattr(group, "context_keys", ()))
        group = group.parent_group
    return keys


class DecoratedOperator(BaseOperator):
    """Mixed into an operator to make the task of a decorated function."""

    template_fields: Sequence[str] = ("op_args", "op_kwargs")
    template_fields_renderers = {"op_args": "py", "op_kwargs": "py"}
    shallow_copy_attrs: Sequence[str] = ("python_callable",)
    op_kwargs: Mapping[str, Any]

    def __init__(
        self,
        *,
        python_callable: Callable[..., Any],
        task_id: str,
        op_args: Collection[Any] | None = None,
        op_kwargs: Mapping[str, Any] | None = None,
        kwargs_to_upstream: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        op_args, group = op_args or [], kwargs.get("task_group")
        op_kwargs = signatures.checked_kwargs(
            python_callable, op_args, op_kwargs or {}, kwargs["default_args"], _context_keys(group)
        )
        self.python_callable, self.op_args, self.op_kwargs = python_callable, op_args, op_kwargs
        upstream = dict(kwargs_to_upstream or {})
        if "op_kwargs" in upstream:
            upstream["op_kwargs"] = op_kwargs
        task_id = get_unique_task_id(task_id, kwargs.get("dag"), group)
        super().__init__(task_id=task_id, **upstream, **kwargs)

    @property
    def is_async(self) -> bool:
        return is_async_callable(self.python_callable)

    def determine_kwargs(self, context: Mapping[str, Any]) -> Mapping[str, Any]:
        return determine_kwargs(self.python_callable, self.op_args, context)

    def get_python_source(self) -> str:
        """Return the function for another interpreter, which has no Airflow decorators."""
        import ast
        import inspect

        source = inspect.getsource(self.python_callable)
        # Dedenting a nested function would also change its multi-line strings.
        tree = ast.parse(f"if True:\n{source}" if source[0].isspace() else source)
        function = next(node for node in ast.walk(tree) if hasattr(node, "decorator_list"))
        decorators = vars(function)["decorator_list"]
        decorators[:] = [node for node in decorators if not _OWN_DECORATOR.match(ast.unparse(node))]
        return ast.unparse(function)


class _TaskDecorator(Generic[FParams, FReturn]):
    """A decorated function. Calling it adds a task; a runner calls its `function` instead."""

    _airflow_is_task_decorator = True
    is_setup = is_teardown = is_conditional = on_failure_fail_dagrun = returns_dag_result = False

    def __init__(
        self,
        function: Callable[FParams, FReturn],
        operator_class: type[BaseOperator],
        multiple_outputs: bool | None,
        kwargs: dict[str, Any],
    ) -> None:
        if not callable(function):
            raise TypeError("@task takes no positional arguments; name them, as in task_id=...")
        if signatures.takes_self(function):
            raise TypeError("@task does not support methods")
        functools.update_wrapper(self, function)
        self.function, self.operator_class = function, operator_class
        self.multiple_outputs = (
            signatures.returns_mapping(function) if multiple_outputs is None else multiple_outputs
        )
        self.kwargs = {**kwargs, "task_id": kwargs.get("task_id") or function.__name__}

    def __call__(self, *args: FParams.args, **kwargs: FParams.kwargs) -> XComArg:
        return self._result_of(self.operator_class(**self._options(op_args=args), op_kwargs=kwargs))

    def override(self, **kwargs: Any) -> "_TaskDecorator[FParams, FReturn]":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), kwargs={**self.kwargs, **kwargs})
        twin.multiple_outputs = twin.kwargs.pop("multiple_outputs", self.multiple_outputs)
        return twin

    def partial(self, **kwargs: Any) -> "_TaskDecorator[FParams, FReturn]":
        fixed = self._fixed_beside(kwargs)
        expandinput.refuse_repeats(kwargs, fixed)
        return self.override(op_kwargs={**fixed, **kwargs})

    def expand(self, **map_kwargs: Any) -> XComArg:
        return self._mapped(expandinput.from_arguments(map_kwargs, self._fixed_beside(map_kwargs)))

    def expand_kwargs(self, kwargs: Any, *, strict: bool = True) -> XComArg:
        return self._mapped(expandinput.from_calls(kwargs))

    def _fixed_beside(self, arguments: Collection[str]) -> Any:
        """Check the names of more arguments to map, and return those that `partial` has given."""
        if taken := sorted(KNOWN_CONTEXT_KEYS & set(arguments)):
            raise ValueError(f"{taken[0]!r} comes from the context, so it cannot be mapped")
        expandinput.refuse_unknown(arguments, expandinput.keywords_of(self.function))
        return self.kwargs.get("op_kwargs", {})

    def _mapped(self, expand_input: Any) -> XComArg:
        from airflow.sdk.definitions.mappedoperator import MappedOperator

        options = self._options(operator_class=self.operator_class, expand_input=expand_input)
        options["task_id"] = get_unique_task_id(
            options["task_id"], options.get("dag"), options.get("task_group")
        )
        return self._result_of(MappedOperator(**options))

    def _options(self, **more: Any) -> dict[str, Any]:
        if self.is_teardown and "trigger_rule" in self.kwargs:
            raise ValueError("A teardown task has a trigger rule of its own, and takes no other.")
        function = {"python_callable": self.function, "multiple_outputs": self.multiple_outputs}
        options = {**function, **self.kwargs, **more}
        options.pop("on_failure_fail_dagrun", None)
        return options

    def _result_of(self, operator: Any) -> XComArg:
        docs = ("doc", "doc_json", "doc_md", "doc_rst", "doc_yaml")
        if self.function.__doc__ and not any(getattr(operator, name) for name in docs):
            import inspect

            operator.doc_md = inspect.cleandoc(self.function.__doc__)
        if self.is_setup:
            operator.as_setup()
        if self.is_teardown:
            fails_run = self.kwargs.get("on_failure_fail_dagrun", self.on_failure_fail_dagrun)
            operator.as_teardown(on_failure_fail_dagrun=fails_run)
        operator.returns_dag_result, operator._decorator = self.returns_dag_result, self
        return XComArg(operator)

    def __deepcopy__(self, memo: object) -> "_TaskDecorator[FParams, FReturn]":
        return self


Task = _TaskDecorator


class TaskDecorator(Protocol):
    """`@task`, or a provider's `@task.<name>`: used bare, or called with options."""

    @overload
    def __call__(self, python_callable: Callable[FParams, FReturn]) -> Task[FParams, FReturn]: ...
    @overload
    def __call__(
        self, *, multiple_outputs: bool | None = None, **kwargs: Any
    ) -> Callable[[Callable[FParams, FReturn]], Task[FParams, FReturn]]: ...


def task_decorator_factory(
    python_callable: Callable[..., Any] | None = None,
    *,
    multiple_outputs: bool | None = None,
    decorated_operator_class: type[BaseOperator],
    **kwargs: Any,
) -> TaskDecorator:
    def decorate(function: Callable[..., Any]) -> Any:
        return _TaskDecorator(function, decorated_operator_class, multiple_outputs, kwargs)

    return cast(TaskDecorator, decorate if python_callable is None else decorate(python_callable))
