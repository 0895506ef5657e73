import abc
import copy
import functools
from collections.abc import Callable, Collection, Iterable, MutableMapping, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, TypeVar

from airflow._leoflow import default_args as defaults
from airflow._leoflow import options
from airflow._leoflow.refusal import dag_line
from airflow.sdk import exceptions
from airflow.sdk.bases.xcom import XCOM_RETURN_KEY
from airflow.sdk.definitions._internal import abstractoperator as base
from airflow.sdk.definitions._internal.chains import chain as chain
from airflow.sdk.definitions._internal.chains import chain_linear as chain_linear
from airflow.sdk.definitions._internal.chains import cross_downstream as cross_downstream
from airflow.sdk.definitions._internal.logging_mixin import LoggingMixin
from airflow.sdk.definitions._internal.node import validate_key
from airflow.sdk.definitions.param import ParamsDict
from airflow.sdk.definitions.xcom_arg import XComArg
from airflow.sdk.execution_time.context import _CURRENT_CONTEXT, set_current_context

if TYPE_CHECKING:
    from airflow.sdk.definitions.dag import DAG
    from airflow.sdk.definitions.mappedoperator import OperatorPartial
    from airflow.sdk.definitions.taskgroup import TaskGroup

_Operator = TypeVar("_Operator", bound="BaseOperator")
_Callbacks = base.TaskStateChangeCallback | Collection[base.TaskStateChangeCallback] | None

DB_SAFE_MINIMUM, DB_SAFE_MAXIMUM = -(2**31), 2**31 - 1
TRIGGER_FAIL_REPR = "__fail__"

_OPTION_TYPES: dict[Any, str] = {
    str: "doc doc_json doc_md doc_rst doc_yaml executor logger_name map_index_template pool queue "
    "run_as_user task_display_name",
    bool: "allow_nested_operators depends_on_past do_xcom_push email_on_failure email_on_retry "
    "ignore_first_depends_on_past multiple_outputs wait_for_downstream "
    "wait_for_past_depends_before_skipping",
    int: "max_active_tis_per_dag max_active_tis_per_dagrun pool_slots priority_weight",
    (int, float): "retry_exponential_backoff",
    datetime: "start_date end_date",
    Sequence: "email",
}
# These options are converted whenever they are assigned.
_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "max_retry_delay": options.duration,
    "resources": options.resources,
    "retries": options.retries,
    "retry_delay": options.duration,
    "trigger_rule": options.trigger_rule,
}


def db_safe_priority(priority_weight: int) -> int:
    return min(max(priority_weight, DB_SAFE_MINIMUM), DB_SAFE_MAXIMUM)


def _with_current_context(execute: Callable[..., Any]) -> Callable[..., Any]:
    """Older runners set no current context. One that is already set is the task's own."""

    @functools.wraps(execute)
    def wrapper(self: Any, *args: Any, **kwargs: Any) -> Any:
        if _CURRENT_CONTEXT:
            return execute(self, *args, **kwargs)
        context = args[0] if args else kwargs.get("context")
        with set_current_context({} if context is None else context):
            return execute(self, *args, **kwargs)

    return wrapper


class BaseOperatorMeta(abc.ABCMeta):
    _apply_defaults = staticmethod(defaults.applied)

    def __init__(cls, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, wrap in (("__init__", defaults.applied), ("execute", _with_current_context)):
            method = getattr(cls, name)
            # The mark is the wrapper itself, as functools.wraps copies marks to other wrappers.
            if getattr(method, "_wrapper", None) is not method:
                wrapper: Any = wrap(method)
                wrapper._wrapper = wrapper
                setattr(cls, name, wrapper)


class BaseOperator(base.AbstractOperator, LoggingMixin, metaclass=BaseOperatorMeta):
    """A task. A runner constructs it, calls `render_template_fields`, then `execute`."""

    template_fields_renderers: ClassVar[dict[str, str]] = {}
    shallow_copy_attrs: Sequence[str] = ()
    operator_extra_links: Collection[Any] = ()
    ui_color: str = "#fff"
    ui_fgcolor: str = "#000"
    start_from_trigger = overwrite_rtif_after_execution = False
    start_trigger_args: Any = None
    default_args = logger_name = None

    _log_config_logger_name = "airflow.task.operators"
    _constructed = False

    def __init__(
        self,
        *,
        task_id: str,
        owner: str = base.DEFAULT_OWNER,
        email: str | Sequence[str] | None = None,
        email_on_retry: bool = base.DEFAULT_EMAIL_ON_RETRY,
        email_on_failure: bool = base.DEFAULT_EMAIL_ON_FAILURE,
        retries: int | None = base.DEFAULT_RETRIES,
        retry_delay: timedelta | float = base.DEFAULT_RETRY_DELAY,
        retry_exponential_backoff: float = 0,
        max_retry_delay: timedelta | float | None = None,
        retry_policy: Any = None,
        start_date: datetime | None = None,
        end_date: datetime | None = None,
        depends_on_past: bool = False,
        ignore_first_depends_on_past: bool = False,
        wait_for_past_depends_before_skipping: bool = False,
        wait_for_downstream: bool = False,
        dag: "DAG | None" = None,
        params: MutableMapping[str, Any] | None = None,
        default_args: dict[str, Any] | None = None,
        priority_weight: int = 1,
        weight_rule: Any = base.DEFAULT_WEIGHT_RULE,
        queue: str = base.DEFAULT_QUEUE,
        pool: str | None = None,
        pool_slots: int = 1,
        sla: timedelta | None = None,
        execution_timeout: timedelta | None = base.DEFAULT_TASK_EXECUTION_TIMEOUT,
        on_execute_callback: _Callbacks = None,
        on_failure_callback: _Callbacks = None,
        on_success_callback: _Callbacks = None,
        on_retry_callback: _Callbacks = None,
        on_skipped_callback: _Callbacks = None,
        pre_execute: Callable[..., Any] | None = None,
        post_execute: Callable[..., Any] | None = None,
        trigger_rule: str = base.DEFAULT_TRIGGER_RULE,
        resources: dict[str, Any] | None = None,
        run_as_user: str | None = None,
        map_index_template: str | None = None,
        max_active_tis_per_dag: int | None = None,
        max_active_tis_per_dagrun: int | None = None,
        executor: str | None = None,
        executor_config: dict[str, Any] | None = None,
        do_xcom_push: bool = True,
        multiple_outputs: bool = False,
        inlets: Any = None,
        outlets: Any = None,
        task_group: "TaskGroup | None" = None,
        doc: str | None = None,
        doc_md: str | None = None,
        doc_json: str | None = None,
        doc_yaml: str | None = None,
        doc_rst: str | None = None,
        task_display_name: str | None = None,
        logger_name: str | None = None,
        allow_nested_operators: bool = True,
        render_template_as_native_obj: bool | None = None,
        **kwargs: Any,
    ) -> None:
        self.task_id = task_group.child_id(task_id) if task_group else task_id
        this = f"{self.task_type} (task_id: {task_id})"
        if kwargs:
            names = ", ".join(map(repr, kwargs))
            raise TypeError(f"Invalid arguments were passed to {this}: unexpected keyword {names}")
        validate_key(self.task_id)
        options.check_types(locals(), _OPTION_TYPES, this)
        if not isinstance(execution_timeout, timedelta | None):
            raise ValueError(f"execution_timeout of {this} must be a timedelta")
        if pool_slots < 1:
            raise ValueError(f"pool_slots of {this} cannot be less than 1")
        super().__init__()

        self.owner, self.email, self.run_as_user = owner, email, run_as_user
        self.email_on_retry, self.email_on_failure = email_on_retry, email_on_failure
        self.retries: int = retries  # type: ignore[assignment]
        self.retry_delay: timedelta = retry_delay  # type: ignore[assignment]
        self.max_retry_delay, self.retry_policy = max_retry_delay, retry_policy
        self.retry_exponential_backoff = retry_exponential_backoff
        self.start_date, self.end_date = options.utc(start_date), options.utc(end_date)
        self.depends_on_past = depends_on_past or wait_for_downstream
        self.ignore_first_depends_on_past = ignore_first_depends_on_past
        self.wait_for_past_depends_before_skipping = wait_for_past_depends_before_skipping
        self.wait_for_downstream, self.trigger_rule = wait_for_downstream, trigger_rule
        self.priority_weight, self.weight_rule = db_safe_priority(priority_weight), weight_rule
        self.pool, self.pool_slots = base.DEFAULT_POOL_NAME if pool is None else pool, pool_slots
        self.queue, self.executor, self.executor_config = queue, executor, executor_config or {}
        self.resources: Any = resources
        self.execution_timeout = execution_timeout
        self.max_active_tis_per_dag = max_active_tis_per_dag
        self.max_active_tis_per_dagrun = max_active_tis_per_dagrun
        self.on_execute_callback = options.listed(on_execute_callback)
        self.on_failure_callback = options.listed(on_failure_callback)
        self.on_success_callback = options.listed(on_success_callback)
        self.on_retry_callback = options.listed(on_retry_callback)
        self.on_skipped_callback = options.listed(on_skipped_callback)
        self._pre_execute_hook, self._post_execute_hook = pre_execute, post_execute
        self.do_xcom_push, self.multiple_outputs = do_xcom_push, multiple_outputs
        self.inlets, self.outlets = options.listed(inlets), options.listed(outlets)
        self.doc, self.doc_md, self.doc_rst = doc, doc_md, doc_rst
        self.doc_json, self.doc_yaml = doc_json, doc_yaml
        self._task_display_name, self.map_index_template = task_display_name, map_index_template
        self._logger_name, self.allow_nested_operators = logger_name, allow_nested_operators
        self.render_template_as_native_obj = render_template_as_native_obj
        self.params = ParamsDict(params)

        self._location = dag_line()
        self.upstream_task_ids, self.downstream_task_ids = set(), set()
        if isinstance(self.template_fields, str):
            self.template_fields = [self.template_fields]
        if task_group:
            task_group.add(self)
        if dag is not None:
            self.dag = dag

    def _finish_construction(self) -> None:
        """Run once the outermost `__init__` has set every field."""
        self._constructed = True
        for name in self.template_fields:
            XComArg.apply_upstream_relationship(self, getattr(self, name, None))

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _CONVERTERS:
            value = _CONVERTERS[name](value)
        if (name == "is_setup" and self.is_teardown) or (name == "is_teardown" and self.is_setup):
            if value:
                raise ValueError(f"The task {self.task_id!r} cannot be a setup and a teardown")
        elif self._constructed and name in self.template_fields:
            XComArg.apply_upstream_relationship(self, value)
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"<Task({self.task_type}): {self.task_id}>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        twin = memo[id(self)] = object.__new__(type(self))
        for name, value in vars(self).items():
            shallow = name in self.shallow_copy_attrs
            vars(twin)[name] = copy.copy(value) if shallow else copy.deepcopy(value, memo)
        return twin

    @property
    def operator_class(self) -> type:
        return type(self)

    @property
    def task_type(self) -> str:
        return self.operator_class.__name__

    @property
    def operator_name(self) -> str:
        owner = self.operator_class if self.is_mapped else self
        return getattr(owner, "custom_operator_name", self.task_type)

    @property
    def task_display_name(self) -> str:
        return self._task_display_name or self.task_id

    @property
    def label(self) -> str:
        prefix = self.task_group.child_id("") if self.task_group else ""
        return self._task_display_name or self.task_id.removeprefix(prefix)

    @property
    def output(self) -> XComArg:
        return XComArg(self)

    @property
    def is_async(self) -> bool:
        return False

    has_on_execute_callback = property(lambda self: bool(self.on_execute_callback))
    has_on_failure_callback = property(lambda self: bool(self.on_failure_callback))
    has_on_success_callback = property(lambda self: bool(self.on_success_callback))
    has_on_retry_callback = property(lambda self: bool(self.on_retry_callback))
    has_on_skipped_callback = property(lambda self: bool(self.on_skipped_callback))
    has_retry_policy = property(lambda self: bool(self.retry_policy))

    @classmethod
    def partial(cls, *, task_id: str, **kwargs: Any) -> "OperatorPartial":
        from airflow.sdk.definitions.mappedoperator import OperatorPartial

        return OperatorPartial(cls, {"task_id": task_id, **kwargs})

    @classmethod
    def _keywords(cls) -> Collection[str] | None:
        """The arguments that `partial` and `expand` accept, or None for any."""
        return defaults.keywords(cls)

    def add_inlets(self, inlets: Iterable[Any]) -> None:
        self.inlets.extend(inlets)

    def add_outlets(self, outlets: Iterable[Any]) -> None:
        self.outlets.extend(outlets)

    def prepare_for_execution(self: _Operator) -> _Operator:
        return copy.copy(self)

    def render_template_fields(self, context: Any, jinja_env: Any = None) -> None:
        from airflow._leoflow.task_context import completed

        env = jinja_env or self.get_template_env()
        filled = completed(context or {}, self)
        self._do_render_template_fields(self, self.template_fields, filled, env, set())

    def dry_run(self) -> None:
        for name in self.template_fields:
            self.log.info("The template field %s is %r", name, getattr(self, name))

    def pre_execute(self, context: Any) -> None: ...

    def execute(self, context: Any) -> Any:
        raise NotImplementedError

    def post_execute(self, context: Any, result: Any = None) -> None: ...

    def on_kill(self) -> None: ...

    def defer(
        self,
        *,
        trigger: Any,
        method_name: str,
        kwargs: dict[str, Any] | None = None,
        timeout: timedelta | float | None = None,
    ) -> NoReturn:
        raise exceptions.TaskDeferred(
            trigger=trigger, method_name=method_name, kwargs=kwargs, timeout=timeout
        )

    def resume_execution(
        self, next_method: str, next_kwargs: dict[str, Any] | None, context: Any
    ) -> Any:
        """Go on from `defer`, for a runner that has run the trigger."""
        if next_method != TRIGGER_FAIL_REPR:
            return getattr(self, next_method)(context, **(next_kwargs or {}))
        error = (next_kwargs or {}).get("error", "Unknown")
        if error == "Trigger timeout":
            raise exceptions.TaskDeferralTimeout(error)
        raise exceptions.TaskDeferralError(error)

    # The links of providers from the time of Airflow 3.0 store their values through these two.
    @staticmethod
    def xcom_push(context: Any, key: str, value: Any) -> None:
        context["ti"].xcom_push(key=key, value=value)

    @staticmethod
    def xcom_pull(
        context: Any, task_ids: Any = None, key: str = XCOM_RETURN_KEY, **how: Any
    ) -> Any:
        return context["ti"].xcom_pull(task_ids=task_ids, key=key, **how)


class BaseAsyncOperator(BaseOperator):
    """An operator whose work is the coroutine `aexecute`."""

    @property
    def is_async(self) -> bool:
        return True

    async def aexecute(self, context: Any) -> Any:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        import asyncio

        limit = self.execution_timeout.total_seconds() if self.execution_timeout else None
        return asyncio.run(asyncio.wait_for(self.aexecute(context), limit))
