import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from airflow._leoflow.requirements import advice
from airflow.sdk.bases.decorator import TaskDecorator as TaskDecorator
from airflow.sdk.bases.decorator import is_decorated_task
from airflow.sdk.definitions.dag import dag as dag
from airflow.sdk.definitions.decorators.task_group import task_group as task_group
from airflow.sdk.exceptions import AirflowException, AirflowSkipException

_Task = TypeVar("_Task")

# The standard provider's decorators that the shim also supplies, by the module of each.
BUILT_IN = {
    "bash": "bash",
    "branch": "branch_python",
    "python": "python",
    "sensor": "sensor",
    "short_circuit": "short_circuit",
}
STANDARD_ONLY = ("branch_external_python", "branch_virtualenv", "external_python", "virtualenv")


class TaskDecoratorCollection:
    """`@task`, and as its attributes the decorators that providers bring."""

    if TYPE_CHECKING:
        __call__: TaskDecorator
    else:

        def __call__(self, *args: Any, **kwargs: Any) -> Any:
            return self.python(*args, **kwargs)

    def __getattr__(self, name: str) -> TaskDecorator:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in BUILT_IN:
            path = f"airflow.providers.standard.decorators.{BUILT_IN[name]}"
            decorator = getattr(importlib.import_module(path), f"{name}_task")
        else:
            from airflow.providers_manager import ProvidersManager

            decorator = ProvidersManager().find_task_decorator(name)
        if decorator is None:
            hint = "No installed provider declares it."
            if name in STANDARD_ONLY:
                hint = advice("airflow.providers.standard")
            raise AttributeError(f"task decorator {name!r} not found. {hint}")
        return cast(TaskDecorator, decorator)

    @staticmethod
    def run_if(
        condition: Callable[[Any], Any], skip_message: str | None = None
    ) -> Callable[[_Task], _Task]:
        return _conditional(condition, skip_message, skip_when=False)

    @staticmethod
    def skip_if(
        condition: Callable[[Any], Any], skip_message: str | None = None
    ) -> Callable[[_Task], _Task]:
        return _conditional(condition, skip_message, skip_when=True)


task = TaskDecoratorCollection()


def _conditional(
    condition: Callable[[Any], Any], message: str | None, *, skip_when: bool
) -> Callable[[Any], Any]:
    def decorate(decorated: Any) -> Any:
        earlier = _decorated(decorated).kwargs.get("pre_execute")

        def pre_execute(context: Any) -> None:
            if earlier:
                earlier(context)
            answer = condition(context)
            met, reason = answer if isinstance(answer, tuple) else (answer, None)
            if bool(met) is skip_when:
                raise AirflowSkipException(reason or message or "The task's condition skips it.")

        decorated.kwargs["pre_execute"], decorated.is_conditional = pre_execute, True
        return decorated

    return decorate


def result(t: _Task) -> _Task:
    _decorated(t).returns_dag_result = True
    return t


def setup(func: Callable[..., Any]) -> Any:
    decorated = _as_task(func)
    decorated.is_setup = True
    return decorated


def teardown(_func: Any = None, *, on_failure_fail_dagrun: bool = False) -> Any:
    def decorate(function: Callable[..., Any]) -> Any:
        decorated = _as_task(function)
        decorated.is_teardown, decorated.on_failure_fail_dagrun = True, on_failure_fail_dagrun
        return decorated

    return decorate(_func) if _func else decorate


def _decorated(function: Any) -> Any:
    if not is_decorated_task(function):
        raise TypeError("This decorator goes above @task.")
    return function


def _as_task(function: Any) -> Any:
    if hasattr(function, "tg_kwargs"):
        raise AirflowException("A task group cannot be a setup or a teardown.")
    return function if is_decorated_task(function) else task(function)
