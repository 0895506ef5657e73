import copy
import functools
import os
from collections.abc import Callable, Collection, Iterable, MutableMapping
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, TypeVar

from airflow._leoflow import options, task_functions, unknown
from airflow._leoflow.refusal import NO_SCHEDULER, dag_line, refused_function
from airflow.sdk.configuration import conf
from airflow.sdk.definitions._internal.contextmanager import DagContext, TaskGroupContext
from airflow.sdk.definitions._internal.node import validate_key
from airflow.sdk.definitions._internal.types import NOTSET
from airflow.sdk.definitions.param import DagParam, ParamsDict
from airflow.sdk.definitions.taskgroup import TaskGroup
from airflow.sdk.exceptions import (
    AirflowDagCycleException,
    DuplicateTaskIdFound,
    FailFastDagInvalidTriggerRule,
    NodeNotFound,
    ParamValidationError,
    TaskNotFound,
)

_Dag = TypeVar("_Dag", bound="DAG")
_Callbacks = Callable[[Any], Any] | Collection[Callable[[Any], Any]] | None

_OPTION_TYPES: dict[Any, str] = {
    str: "dag_display_name description doc_md",
    int: "max_active_runs max_active_tasks max_consecutive_failed_dag_runs",
    dict: "default_args",
    datetime: "start_date end_date",
    timedelta: "dagrun_timeout",
}


class DAG:
    """Tasks and their edges. An option that is None takes its value from Airflow's settings."""

    test = cli = staticmethod(refused_function("Running a DAG in place", NO_SCHEDULER))

    def __init__(
        self,
        dag_id: str,
        *,
        description: str | None = None,
        default_args: dict[str, Any] | None = None,
        start_date: datetime | None = None,
        end_date: datetime | None = None,
        schedule: Any = None,
        template_searchpath: str | Iterable[str] | None = None,
        template_undefined: type | None = None,
        user_defined_macros: dict[str, Any] | None = None,
        user_defined_filters: dict[str, Any] | None = None,
        max_active_tasks: int | None = None,
        max_active_runs: int | None = None,
        max_consecutive_failed_dag_runs: int | None = None,
        dagrun_timeout: timedelta | None = None,
        deadline: Any = None,
        sla_miss_callback: Any = None,
        catchup: bool | None = None,
        on_success_callback: _Callbacks = None,
        on_failure_callback: _Callbacks = None,
        doc_md: str | None = None,
        params: MutableMapping[str, Any] | None = None,
        access_control: dict[str, Any] | None = None,
        is_paused_upon_creation: bool | None = None,
        jinja_environment_kwargs: dict[str, Any] | None = None,
        render_template_as_native_obj: bool = False,
        tags: Collection[str] | None = None,
        owner_links: dict[str, str] | None = None,
        auto_register: bool = True,
        fail_fast: bool = False,
        allowed_run_types: Any = None,
        dag_display_name: str | None = None,
        disable_bundle_versioning: bool = False,
        rerun_with_latest_version: bool | None = None,
    ) -> None:
        validate_key(dag_id)
        options.check_types(locals(), _OPTION_TYPES, f"the DAG {dag_id!r}")
        self.dag_id, self.dag_display_name = dag_id, dag_display_name or dag_id
        self.description, self.doc_md = description, options.document(doc_md)
        self.tags = {tags} if isinstance(tags, str) and tags else set(tags or ())
        if any(len(tag) > 100 for tag in self.tags):
            raise ValueError("A tag cannot be longer than 100 characters")
        self.owner_links, self.access_control = owner_links or {}, access_control
        self.default_args = copy.copy(default_args or {})
        self.params = ParamsDict(
            {**(params or {}), **(self.default_args.pop("params", None) or {})}
        )

        searched = template_searchpath
        self.template_searchpath = (searched,) if isinstance(searched, str) else searched
        self.template_undefined = template_undefined
        self.user_defined_macros = user_defined_macros
        self.user_defined_filters = user_defined_filters
        self.jinja_environment_kwargs = jinja_environment_kwargs
        self.render_template_as_native_obj = bool(render_template_as_native_obj)

        self.schedule, self.allowed_run_types = schedule, allowed_run_types
        self.catchup = (
            conf.getboolean("scheduler", "catchup_by_default") if catchup is None else catchup
        )
        self.max_active_tasks = _limit("max_active_tasks", max_active_tasks)
        self.max_active_runs = _limit("max_active_runs", max_active_runs)
        self.max_consecutive_failed_dag_runs = _limit(
            "max_consecutive_failed_dag_runs", max_consecutive_failed_dag_runs
        )
        self.dagrun_timeout, self.fail_fast = dagrun_timeout, bool(fail_fast)
        self.deadline = None if deadline is None else options.listed(deadline)
        self.on_success_callback, self.on_failure_callback = (
            on_success_callback,
            on_failure_callback,
        )
        self.has_on_success_callback = on_success_callback is not None
        self.has_on_failure_callback = on_failure_callback is not None
        self.sla_miss_callback = sla_miss_callback
        self.is_paused_upon_creation = is_paused_upon_creation
        self.disable_bundle_versioning = disable_bundle_versioning
        self.rerun_with_latest_version = rerun_with_latest_version
        self.auto_register = bool(auto_register)

        self._location = dag_line()
        self.fileloc = self._location.file
        self.relative_fileloc: str | None = None
        self.task_dict: dict[str, Any] = {}
        self.edge_info: dict[str, dict[str, Any]] = {}
        self.used_ids: set[str] = set()
        # For each stem of ids such as `load__2`, the highest number in use.
        self.highest_suffix: dict[str, int] = {}
        self.task_group = TaskGroup(None, dag=self)
        self._settle_dates(start_date, end_date)
        self._check_schedule()
        DagContext.created.append(self)
        task_functions.expose(self)

    def __repr__(self) -> str:
        return f"<DAG: {self.dag_id}>"

    def __enter__(self: _Dag) -> _Dag:
        DagContext.push(self)
        return self

    def __exit__(self, *error: object) -> None:
        DagContext.pop()

    def __getitem__(self, node_id: str) -> Any:
        if node_id not in self.used_ids:
            raise NodeNotFound(f"Task or group {node_id!r} not found")
        return self.task_dict.get(node_id) or self.task_group_dict[node_id]

    @functools.cached_property
    def timetable(self) -> Any:
        from airflow._leoflow.schedules import timetable_for

        return timetable_for(self.schedule, self.timezone)

    @property
    def task_group_dict(self) -> dict[str, TaskGroup]:
        return {
            name: group for name, group in self.task_group.get_task_group_dict().items() if name
        }

    @property
    def teardowns(self) -> list[Any]:
        return [task for task in self.tasks if task.is_teardown]

    @property
    def tasks(self) -> list[Any]:
        return list(self.task_dict.values())

    @property
    def task_ids(self) -> list[str]:
        return list(self.task_dict)

    @property
    def roots(self) -> list[Any]:
        return [task for task in self.tasks if not task.upstream_task_ids]

    @property
    def leaves(self) -> list[Any]:
        return [task for task in self.tasks if not task.downstream_task_ids]

    @property
    def folder(self) -> str:
        return os.path.dirname(self.fileloc)

    @property
    def owner(self) -> str:
        return ", ".join(sorted({task.owner for task in self.tasks}))

    @property
    def task(self) -> Any:
        from airflow.sdk.definitions.decorators import task

        return functools.partial(task.__call__, dag=self)

    def param(self, name: str, default: Any = NOTSET) -> DagParam:
        return DagParam(self, name, default)

    def has_task(self, task_id: str) -> bool:
        return task_id in self.task_dict

    def get_task(self, task_id: str) -> Any:
        if task_id not in self.task_dict:
            raise TaskNotFound(f"Task {task_id} not found")
        return self.task_dict[task_id]

    def has_task_group(self, task_group_id: str) -> bool:
        return task_group_id in self.task_group_dict

    def add_task(self, task: Any) -> None:
        if task.get_dag() is self:
            return
        if task.has_dag():
            raise ValueError(f"{task} belongs to {task.dag}, and cannot move to {self}")
        if self.fail_fast and task.trigger_rule not in ("all_success", "all_done_setup_success"):
            raise FailFastDagInvalidTriggerRule("A fail_fast DAG allows only all_success tasks")
        self.claim_id(task.task_id)
        task.start_date = max(filter(None, (task.start_date, self.start_date)), default=None)
        task.end_date = min(filter(None, (task.end_date, self.end_date)), default=None)
        if not task.task_group:
            TaskGroupContext.get_current(self).add(task)
        task._dag = self
        self.task_dict[task.task_id] = task

    def claim_id(self, node_id: str) -> None:
        """Tasks and groups share one set of ids."""
        if node_id in self.used_ids:
            raise DuplicateTaskIdFound(f"Task id '{node_id}' has already been added to the DAG")
        self.used_ids.add(node_id)
        stem, _, number = node_id.rpartition("__")
        if number.isdecimal():
            self.highest_suffix[stem] = max(int(number), self.highest_suffix.get(stem, 0))

    def add_result(self, xcom_arg: Any) -> Any:
        xcom_arg.operator.returns_dag_result = True
        return xcom_arg

    def add_tasks(self, tasks: Iterable[Any]) -> None:
        for task in tasks:
            self.add_task(task)

    def set_dependency(self, upstream_task_id: str, downstream_task_id: str) -> None:
        self.get_task(upstream_task_id).set_downstream(self.get_task(downstream_task_id))

    def get_edge_info(self, upstream_task_id: str, downstream_task_id: str) -> Any:
        return self.edge_info.get(upstream_task_id, {}).get(downstream_task_id, {})

    def set_edge_info(self, upstream_task_id: str, downstream_task_id: str, info: Any) -> None:
        self.edge_info.setdefault(upstream_task_id, {})[downstream_task_id] = info

    def topological_sort(self) -> tuple[Any, ...]:
        import graphlib

        graph = {name: sorted(task.upstream_task_ids) for name, task in self.task_dict.items()}
        try:
            return tuple(map(self.get_task, graphlib.TopologicalSorter(graph).static_order()))
        except graphlib.CycleError as error:
            cycle = " >> ".join(error.args[1])
            raise AirflowDagCycleException(
                f"Cycle detected in Dag: {self.dag_id}: {cycle}"
            ) from None

    def check_cycle(self) -> None:
        self.topological_sort()

    def validate(self) -> None:
        """Check what Airflow checks once a file has loaded, apart from cycles."""
        self.timetable.validate()
        for after in (after for t in self.tasks if t.is_setup for after in t.downstream_list):
            if not after.is_teardown and after.trigger_rule != "all_success":
                raise ValueError(
                    f"{after} follows a setup, so its trigger rule must be all_success"
                )

    def get_template_env(self, *, force_sandboxed: bool = False) -> Any:
        from airflow._leoflow.jinja import environment

        return environment(self, native=self.render_template_as_native_obj and not force_sandboxed)

    def resolve_template_files(self) -> None:
        for task in self.tasks:
            task.resolve_template_files()

    def _settle_dates(self, start: Any, end: Any) -> None:
        """The DAG's time zone is its start date's. The dates themselves are kept in UTC."""
        from airflow.sdk import timezone

        defaults = self.default_args
        names = [name for name in ("start_date", "end_date") if defaults.get(name)]
        for name in names:
            if isinstance(defaults[name], str):
                defaults[name] = timezone.parse(defaults[name], getattr(start, "tzinfo", None))
        start = start or defaults.get("start_date")
        self.timezone = getattr(start, "tzinfo", None) or timezone.datetime(2000, 1, 1).tzinfo
        self.start_date: Any = timezone.convert_to_utc(start)
        self.end_date: Any = timezone.convert_to_utc(end)
        defaults.update({name: timezone.convert_to_utc(defaults[name]) for name in names})

    def _check_schedule(self) -> None:
        # The usual schedules need no timetable here, which spares each task its import.
        if self.schedule is None:
            return
        if not isinstance(self.schedule, str | timedelta) or self.schedule == "@continuous":
            if (limit := self.timetable.active_runs_limit) and self.max_active_runs > limit:
                raise ValueError(f"This schedule needs max_active_runs of at most {limit}")
            if not self.timetable.can_be_scheduled:
                return
        if self.catchup and not self.start_date and not unknown.make:
            raise ValueError("start_date is required when catchup=True")
        try:
            self.params.validate()
        except ParamValidationError as error:
            raise ValueError(
                f"A scheduled DAG needs a valid default for each param. {error}"
            ) from None


def _limit(name: str, given: int | None) -> int:
    return conf.getint("core", f"{name}_per_dag") if given is None else given


def _dag(dag_id_or_func: Any = None, **dag_options: Any) -> Any:
    """Make a function that builds a DAG. Its arguments become the DAG's params."""

    def decorate(function: Callable[..., Any]) -> Callable[..., DAG]:
        named = dag_id_or_func if isinstance(dag_id_or_func, str) else ""

        @functools.wraps(function)
        def build(*args: Any, **kwargs: Any) -> DAG:
            import inspect

            call = inspect.signature(function).bind(*args, **kwargs)
            call.apply_defaults()
            with DAG(**{"dag_id": named.strip() or function.__name__, **dag_options}) as built:
                built.doc_md = built.doc_md or function.__doc__
                function(
                    **{name: built.param(name, value) for name, value in call.arguments.items()}
                )
            return built

        return build

    return decorate(dag_id_or_func) if callable(dag_id_or_func) else decorate


if TYPE_CHECKING:
    from airflow._leoflow.dag_decorator import typed_like

    dag = typed_like(DAG, DAG, _dag)
else:
    dag = _dag
