"""What Leoflow asks of a project file, and of the DAG that it names."""

import re
from collections.abc import Iterator

from leoflow_compat.config.document import suggest
from leoflow_compat.dag import leoflow_yaml, tables
from leoflow_compat.dag.leoflow_yaml import LeoflowYaml
from leoflow_compat.dag.releases import Release
from leoflow_compat.dag.report import Parsed, Problem, problem
from leoflow_compat.errors import CompatError

PYTHONS = ("3.10", "3.11", "3.12", "3.13")


def key_problems(config: LeoflowYaml, release: Release, *, validated: bool) -> Iterator[Problem]:
    """If Leoflow itself has `validated` the file, it knows its keys better than we do."""
    for key, line in config.lines.items() if release.refuses_unknown_keys else ():
        if key == "airflow_compat":
            message = "Remove airflow_compat: this release of Leoflow refuses the key."
            yield problem("unsupported", message, config.path, line)
        elif key not in leoflow_yaml.KEYS and not validated:
            message = f"Leoflow has no key {key}, and refuses a file that has one it does not know."
            yield problem("unsupported", message, config.path, line)


def value_problems(config: LeoflowYaml) -> Iterator[Problem]:
    yield from _connector_problems(config)
    if config.python_version not in PYTHONS:
        message = f"python_version must be one of {', '.join(PYTHONS)}."
        yield problem("unsupported", message, config.path, config.lines["python_version"])
    if config.dag_id and not re.fullmatch(r"\w[\w-]{0,199}", config.dag_id, re.ASCII):
        message = "dag_id may have up to 200 letters, digits, hyphens and underscores."
        yield problem("unsupported", message, config.path, config.lines["dag_id"])
    for folder, line in config.dbt_projects.values():
        if not (config.path.parent / folder / "dbt_project.yml").is_file():
            yield problem("error", f"There is no dbt_project.yml in {folder}.", config.path, line)
    if config.dag_file is None and (config.path.parent / "dag.py").exists():
        message = "A project with `dbt` has no dag.py. To have both, use `dbt_groups`."
        yield problem("error", message, config.path, config.lines["dbt"])


def dag_problems(config: LeoflowYaml, parsed: Parsed) -> Iterator[Problem]:
    ids = ", ".join(dag["dag_id"] for dag in parsed["dags"])
    # A file that stopped early may have had more DAGs.
    is_whole = ids and not any(each["kind"] == "error" for each in parsed["problems"])
    if config.dag_id is None:
        yield problem("error", f"Add dag_id{f', one of: {ids}' if ids else ''}.", config.path, None)
    elif is_whole and all(dag["dag_id"] != config.dag_id for dag in parsed["dags"]):
        message = f"dag_id is {config.dag_id}, but the DAG file makes {ids}."
        yield problem("error", message, config.path, None)
    for task in (task for dag in parsed["dags"] for task in dag["tasks"]):
        if task["operator"] == "dbt_group" and task["task_id"] not in config.dbt_projects:
            message = f"Add {task['task_id']} under `dbt_groups` in {config.path.name}."
            yield problem("missing", message, str(config.dag_file), task["line"])


def require_known_connectors(config: LeoflowYaml) -> None:
    for each in _connector_problems(config):
        raise CompatError(f"{each['file']}:{each['line']}: {each['message']}")


def _connector_problems(config: LeoflowYaml) -> Iterator[Problem]:
    for name, line in config.connectors:
        if name not in (known := tables.connectors()):
            advice = f"{suggest(name, known)} Or list its provider under `dependencies`."
            yield problem("error", f"Leoflow has no connector {name}. {advice}", config.path, line)
