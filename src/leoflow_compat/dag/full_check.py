"""Checks DAG files in their real environments."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from leoflow_compat.dag import checking, image_inputs, project_rules, validation
from leoflow_compat.dag.environments import Environments
from leoflow_compat.dag.leoflow_yaml import DEFAULT_PYTHON
from leoflow_compat.dag.loading import Loader
from leoflow_compat.dag.preparation import Prepared, prepare, recipe_for
from leoflow_compat.dag.recipe import Environment, Recipe
from leoflow_compat.dag.report import DagReport, Problem, not_loaded, problem
from leoflow_compat.dag.subjects import Subject
from leoflow_compat.dag.tested_versions import TestedVersions
from leoflow_compat.errors import CompatError, UninstallableError

_NOT_VALIDATED = "Leoflow's own `validate`, which refuses some more options, was not run: {}."


def check(
    subjects: Sequence[Subject],
    environments: Environments,
    tested: TestedVersions,
    loader: Loader,
    limit: int,
) -> Iterator[DagReport | CompatError]:
    """An error stands for a subject that could not be checked."""
    command = validation.find_command()

    def validate(subject: Subject) -> list[Problem] | str:
        """Its problems, or why it was not run."""
        if not (subject.config and subject.is_project):
            return "it takes only a project's own DAG file"
        if not command:
            return "neither dexaflow nor leoflow is on PATH"
        return validation.validate(command, subject.config, limit)

    wanted = [(each, _recipe(each)) for each in subjects]
    prepared = prepare(wanted, environments, loader, tested.release.leoflow)
    with ThreadPoolExecutor() as pool:
        for each, verdict in zip(prepared, pool.map(validate, subjects), strict=True):
            if isinstance(each.outcome, Environment | UninstallableError):
                yield _report(each, verdict, tested)
            else:
                where = each.subject.config.path if each.subject.config else each.subject.dag_file
                yield CompatError(f"{where}: {each.outcome}")


def _recipe(subject: Subject) -> Recipe:
    """A Python that Leoflow lacks is a problem of its own, and need not hide the others."""
    recipe = recipe_for(subject)
    is_known = recipe.python in project_rules.PYTHONS
    return recipe if is_known else recipe._replace(python=DEFAULT_PYTHON)


def _report(prepared: Prepared, verdict: list[Problem] | str, tested: TestedVersions) -> DagReport:
    subject, outcome, config = prepared.subject, prepared.outcome, prepared.subject.config
    validated = not isinstance(verdict, str)
    if isinstance(outcome, Environment):
        found = checking.report(
            subject, prepared.parsed, tested, installed=outcome.pins, validated=validated
        )
        found["added"] = prepared.added
        if config and subject.is_project:
            found["problems"] += image_inputs.problems(config, prepared, tested.minor)
            found["notes"] += image_inputs.notes(config, prepared)
    else:
        where = config.path if config else str(subject.dag_file)
        line = config.lines.get("dependencies") if config else None
        parsed = not_loaded(problem("dependency", " ".join(str(outcome).split()), where, line))
        found = checking.report(subject, parsed, tested, installed=(), validated=validated)
    if isinstance(verdict, str):
        found["notes"].append(_NOT_VALIDATED.format(verdict))
    else:
        found["problems"] += verdict
    found["ok"] = not found["problems"]
    return found
