"""leoflow.yaml: the keys that decide what is installed and which DAG is meant."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import yaml

from leoflow_compat.config.document import read_text
from leoflow_compat.errors import CompatError

if TYPE_CHECKING:
    from packaging.requirements import Requirement

MAX_CHARACTERS = 200_000
_KEYS = ("dag_id", "dag_source", "python_version", "airflow_compat", "dependencies")
_TAG = "tag:yaml.org,2002:"


class LeoflowYaml(NamedTuple):
    path: Path
    dag_id: str | None
    dag_file: Path
    python_version: str
    airflow_compat: bool
    dependencies: list[tuple[str, int]]
    """The text and the line of each."""

    def requirements(self) -> Iterator[tuple[Requirement, int]]:
        from packaging.requirements import InvalidRequirement, Requirement

        for text, line in self.dependencies:
            try:
                # A URL may hold these, and in a requirements file they would start another line.
                if "\\" in text or not text.replace("\t", " ").isprintable():
                    raise InvalidRequirement
                yield Requirement(text), line
            except (InvalidRequirement, RecursionError):
                raise CompatError(
                    f"{self.path}:{line}: {text[:80]!r} is not a requirement. "
                    "Write one package an item, as in pandas==2.1.0, and no options."
                ) from None


def read_nearest(dag_file: Path) -> LeoflowYaml | None:
    """A dag_source may lie in a folder below its leoflow.yaml."""
    folders = Path(os.path.abspath(dag_file)).parents
    return next((read(each) for each in folders if (each / "leoflow.yaml").is_file()), None)


def read(path: Path) -> LeoflowYaml:
    """Nodes are read rather than values: they have lines, and keep an unquoted 3.10 as typed."""
    path = path / "leoflow.yaml" if path.is_dir() else path
    keys = _keys(path)

    def mistake(node: yaml.Node, fix: str) -> CompatError:
        return CompatError(f"{path}:{node.start_mark.line + 1}: {fix}")

    def text(node: yaml.Node, what: str) -> str:
        if not isinstance(node, yaml.ScalarNode):
            raise mistake(node, f"{what} must be text. Put it in quotes.")
        return str(node.value).strip()

    def value(key: str) -> str:
        return text(keys[key], key) if key in keys else ""

    if (compat := keys.get("airflow_compat")) and compat.tag != f"{_TAG}bool":
        raise mistake(compat, "airflow_compat must be true or false, without quotes.")
    if (listed := keys.get("dependencies")) and not isinstance(listed, yaml.SequenceNode):
        raise mistake(listed, 'dependencies must be a list. Start each line with "- ".')
    python = value("python_version") or "3.11"
    if not (python.startswith("3.") and python[2:].replace(".", "", 1).isdecimal()):
        raise mistake(keys["python_version"], 'python_version must look like "3.11".')
    if not value("dag_source").isprintable():
        raise mistake(keys["dag_source"], "dag_source must be the path of a file.")
    items = [item for item in listed.value if item.tag != f"{_TAG}null"] if listed else []
    return LeoflowYaml(
        path=path,
        dag_id=value("dag_id") or None,
        # Leoflow joins even an absolute dag_source to the project's folder.
        dag_file=path.parent / (value("dag_source").lstrip("/") or "dag.py"),
        python_version=python,
        airflow_compat=value("airflow_compat").lower() in ("true", "yes", "on"),
        dependencies=[(text(item, "a dependency"), item.start_mark.line + 1) for item in items],
    )


def _keys(path: Path) -> dict[str, yaml.Node]:
    """Those that have a value. Leoflow has many more keys, so only a near miss is a mistake."""
    root = _compose(path)
    if not isinstance(root, yaml.MappingNode):
        raise CompatError(f"{path}: expected keys and values, such as `dag_id: sales`.")
    keys: dict[str, yaml.Node] = {}
    for key, value in root.value:
        where = f"{path}:{key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarNode) or key.tag == f"{_TAG}merge":
            raise CompatError(f"{where}: write each top-level key as a plain word.")
        if key.value in keys:
            raise CompatError(f"{where}: {key.value} appears twice. Keep one.")
        near = difflib.get_close_matches(key.value.lower(), _KEYS, n=1, cutoff=0.85)
        if near and key.value not in _KEYS:
            raise CompatError(f"{where}: unknown key {key.value}. Did you mean {near[0]}?")
        keys[key.value] = value
    return {name: node for name, node in keys.items() if node.tag != f"{_TAG}null"}


def _compose(path: Path) -> object:
    text = read_text(path)
    if len(text) > MAX_CHARACTERS:
        raise CompatError(f"{path}: longer than the limit of {MAX_CHARACTERS:,} characters.")
    try:
        # Leoflow reads the first document alone.
        return next(yaml.compose_all(text, yaml.SafeLoader), None)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise CompatError(f"{path}:{line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise CompatError(f"{path}: not valid YAML: {str(error).splitlines()[0]}.") from None
    except RecursionError:
        raise CompatError(f"{path}: nested too deeply.") from None
