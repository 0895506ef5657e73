"""Loads each DAG in its real environment, adding what came with Airflow until nothing lacks.

`check`, `install` and `image` all start here, and so agree on what a project needs.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from leoflow_compat.dag import authoring, tables
from leoflow_compat.dag.environments import Environments
from leoflow_compat.dag.loading import Interpreter, Loader
from leoflow_compat.dag.recipe import Environment, Recipe
from leoflow_compat.dag.report import Addition, ModuleImport, Parsed, not_loaded
from leoflow_compat.dag.subjects import Subject
from leoflow_compat.errors import CompatError


@dataclass
class Prepared:
    subject: Subject
    recipe: Recipe
    outcome: Environment | CompatError
    parsed: Parsed = field(default_factory=not_loaded)
    imported: list[Addition] = field(default_factory=list)

    @property
    def environment(self) -> Environment:
        if isinstance(self.outcome, CompatError):
            raise self.outcome
        return self.outcome

    @property
    def added(self) -> list[Addition]:
        additions = [*self.environment.added, *self.imported]
        return list({each["requirement"]: each for each in additions}.values())


def recipe_for(subject: Subject) -> Recipe:
    config = subject.config
    listed = {str(requirement) for requirement, _ in config.requirements()} if config else ()
    return Recipe(
        subject.python, tuple(sorted(listed)), package_index=config and config.package_index
    )


def prepare(
    wanted: Sequence[tuple[Subject, Recipe]],
    environments: Environments,
    loader: Loader,
    leoflow: str | None,
) -> list[Prepared]:
    def outcome(recipe: Recipe) -> Environment | CompatError:
        try:
            return environments.get(recipe)
        except CompatError as error:
            return error

    prepared = [Prepared(subject, recipe, outcome(recipe)) for subject, recipe in wanted]
    pending = [each for each in prepared if each.subject.dag_file]
    while pending := [each for each in pending if isinstance(each.outcome, Environment)]:
        bytecode = environments.bytecode
        jobs = [(Interpreter(each.environment.python, bytecode), each.subject) for each in pending]
        for each, parsed in zip(pending, loader.load(jobs, leoflow), strict=True):
            each.parsed = parsed
            if lacking := _lacking(each):
                each.imported += lacking
                added = sorted(addition["requirement"] for addition in each.imported)
                each.recipe = each.recipe._replace(added=tuple(added))
                each.outcome = outcome(each.recipe)
            else:
                pending = [other for other in pending if other is not each]
    return prepared


def _lacking(prepared: Prepared) -> list[Addition]:
    present = {*prepared.environment.pins, *prepared.recipe.added}
    additions = filter(None, map(_addition, reversed(prepared.parsed["absent"])))
    return list(
        {a["requirement"]: a for a in additions if a["requirement"] not in present}.values()
    )


def _addition(absent: ModuleImport) -> Addition | None:
    place = f"{os.path.basename(absent['file'])}:{absent['line']}"
    if absent["module"].partition(".")[0] in authoring.MODULES:
        reason = f"{place} needs dbt_group, which Leoflow's image supplies"
        return Addition(requirement=authoring.NAME, reason=reason)
    if name := tables.came_with_airflow(absent["module"]):
        return Addition(requirement=name, reason=f"{place} needs it, and it came with Airflow")
    return None
