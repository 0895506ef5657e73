"""Finds where loaded DAGs use a feature that some release of Leoflow refuses."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from airflow._leoflow.dbt import DbtGroup
from airflow._leoflow.parser.policy import TRIGGER_RULES, Feature, Policy
from airflow._leoflow.parser.source import Import
from airflow._leoflow.refusal import Location
from airflow.sdk.bases.timetable import BaseTimetable
from airflow.sdk.definitions.asset import BaseAsset
from airflow.sdk.definitions.taskgroup import MappedTaskGroup

# An operator is of a kind if the full name of one of its providers' classes matches. Names are
# compared because older providers have base classes of their own, and the parser has only names.
_KINDS = {
    Feature.BRANCHING: r".*\.(SkipMixin|(\w*Branch\w*|ShortCircuit|LatestOnly)Operator)",
    Feature.METADATA_OPERATORS: r".*\.(TriggerDagRunOperator|ExternalTask\w+|operators\.hitl\.\w+)",
    Feature.POD_OPERATORS: r".*\.(\w*Pod|Docker\w*|KubernetesJob|SparkKubernetes)Operator",
    Feature.SENSORS: r".*Sensor(Operator|Async)?",
}
_STUDY_PROVIDERS = ("airflow.providers.standard.", "airflow.providers.http.")
_HOOK_MODULE = re.compile(r"airflow\.providers\.(?!standard\.).*\.hooks(\..*)?")


class Use(NamedTuple):
    feature: Feature
    subject: str
    location: Location


def refused_uses(dags: Iterable[Any], imports: Iterable[Import], policy: Policy) -> list[Use]:
    """`imports` are those that ran while the file loaded."""
    uses = list(_import_uses(imports))
    for dag in dags:
        uses += _dag_uses(dag)
        for task in dag.tasks:
            uses += _task_uses(task)
            if isinstance(task, DbtGroup):
                continue
            # One reason is enough for an operator's class, and the first is the most exact.
            uses += [use for use in _class_uses(task) if use.feature in policy.refused][:1]
    refused = dict.fromkeys(use for use in uses if use.feature in policy.refused)
    return sorted(refused, key=lambda use: use.location)


def _import_uses(imports: Iterable[Import]) -> Iterator[Use]:
    for found in (found for found in imports if not (found.optional or found.level)):
        at = Location(found.file, found.line)
        paths = (found.module, f"{found.module}.{found.name}")
        if hooks := next(filter(_HOOK_MODULE.fullmatch, paths), None):
            yield Use(Feature.TOP_LEVEL_HOOKS, f"Importing {hooks} while the DAG loads", at)
        elif paths[1].startswith("airflow.operators."):
            yield Use(Feature.OLD_OPERATOR_PATHS, "The path airflow.operators", at)


def _dag_uses(dag: Any) -> Iterator[Use]:
    if isinstance(dag.schedule, BaseTimetable):
        yield Use(Feature.TIMETABLES, f"The timetable {type(dag.schedule).__name__}", dag._location)
    elif isinstance(dag.schedule, BaseAsset | list | tuple | set):
        yield Use(Feature.ASSETS, "Scheduling by assets", dag._location)
    for group in dag.task_group_dict.values():
        yield Use(Feature.GROUPS, "A TaskGroup", group._location)
        if isinstance(group, MappedTaskGroup):
            yield Use(Feature.MAPPING, "Dynamic task mapping", group._location)


def _task_uses(task: Any) -> Iterator[Use]:
    at = task._location
    if task.is_mapped:
        yield Use(Feature.MAPPING, "Dynamic task mapping", at)
    if getattr(task, "deferrable", False) is True:
        yield Use(Feature.DEFERRING, f"Deferring ({task.operator_name})", at)
    if task.is_setup or task.is_teardown:
        yield Use(Feature.SETUP_AND_TEARDOWN, "A setup or teardown task", at)
    elif task.trigger_rule not in TRIGGER_RULES:
        yield Use(Feature.TRIGGER_RULES, f"The trigger rule {task.trigger_rule.value}", at)
    if any(isinstance(each, BaseAsset) for each in task.inlets + task.outlets):
        yield Use(Feature.ASSETS, "An asset as an inlet or outlet", at)
    if getattr(getattr(task, "_decorator", None), "is_conditional", False):
        yield Use(Feature.BRANCHING, "Branching with @task.run_if or @task.skip_if", at)


def _class_uses(task: Any) -> Iterator[Use]:
    at, name, classes = task._location, task.operator_name, task.operator_class.__mro__
    # An author's own class may be called anything.
    paths = [f"{c.__module__}.{c.__name__}" for c in classes if c.__module__.startswith("airflow.")]
    subjects = {Feature.BRANCHING: f"Branching with {name}", Feature.SENSORS: f"The sensor {name}"}
    for feature, pattern in _KINDS.items():
        if any(re.fullmatch(pattern, path) for path in paths):
            yield Use(feature, subjects.get(feature, f"The operator {name}"), at)
    if not classes[0].__module__.startswith("airflow."):
        yield Use(Feature.OWN_OPERATORS, f"The operator {name}", at)
    if not any(path.startswith(_STUDY_PROVIDERS) for path in paths):
        yield Use(Feature.PROVIDER_OPERATORS, f"The operator {name}", at)
