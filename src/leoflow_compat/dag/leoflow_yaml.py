"""A project's dexaflow.yaml or leoflow.yaml: the keys that decide what is installed and run."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml
from packaging.requirements import InvalidRequirement, Requirement

from leoflow_compat.config.document import read_text
from leoflow_compat.dag import tables
from leoflow_compat.errors import CompatError

NAMES = ("dexaflow.yaml", "leoflow.yaml")
DEFAULT_PYTHON = "3.11"
MAX_CHARACTERS = 200_000
# Those of Leoflow 0.5's schema.
KEYS = (
    *("schema_version", "dag_id", "description", "owner", "tags", "python_version", "base_image"),
    *("dependencies", "connectors", "connections", "variables", "system_packages", "dag_source"),
    *("include_paths", "exclude_paths", "build", "registry", "defaults", "min_idle_workers"),
    *("staging", "dbt", "dbt_groups", "alerts", "tasks"),
)
_TAG = "tag:yaml.org,2002:"


class Item(NamedTuple):
    text: str
    line: int


class PackageIndex(NamedTuple):
    url: str
    username_env: str
    password_env: str


class LeoflowYaml(NamedTuple):
    path: Path
    lines: dict[str, int]
    """The line of each top-level key."""
    dag_id: str | None
    dag_file: Path | None
    """None if a dbt project is the DAG."""
    python_version: str
    opts_out: bool
    dependencies: list[Item]
    connectors: list[Item]
    system_packages: list[Item]
    include_paths: list[Item]
    dbt_projects: dict[str, Item]
    """The folder of each group, or under "" that of the project that is the DAG."""
    base_image: str
    dockerfile: str
    package_index: PackageIndex | None

    def requirements(self) -> Iterator[tuple[Requirement, int]]:
        """Each with its line. An unknown connector has none."""
        for name, line in self.connectors:
            if name in tables.connectors():
                yield Requirement(tables.connectors()[name]), line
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


def in_folder(folder: Path) -> Path | None:
    return next((folder / name for name in NAMES if (folder / name).is_file()), None)


def read_nearest(dag_file: Path) -> LeoflowYaml | None:
    """A dag_source may lie in a folder below its project file."""
    found = filter(None, map(in_folder, Path(os.path.abspath(dag_file)).parents))
    return next(map(read, found), None)


def read(path: Path) -> LeoflowYaml:
    """Nodes are read rather than values: they have lines, and keep an unquoted 3.10 as typed."""
    if path.is_dir():
        if not (found := in_folder(path)):
            raise CompatError(f"{path} has no {' or '.join(NAMES)}.")
        path = found
    root = _compose(path)
    if not isinstance(root, yaml.MappingNode):
        raise CompatError(f"{path}: expected keys and values, such as `dag_id: sales`.")
    top = _Table(path, root)
    _refuse_near_misses(top)
    if (compat := top.nodes.get("airflow_compat")) and compat.tag != f"{_TAG}bool":
        raise top.mistake(compat, "airflow_compat must be true or false, without quotes.")
    python = top.text("python_version") or DEFAULT_PYTHON
    if not (python.startswith("3.") and python[2:].replace(".", "", 1).isdecimal()):
        raise top.mistake(top.nodes["python_version"], 'python_version must look like "3.11".')
    if not top.text("dag_source").isprintable():
        raise top.mistake(top.nodes["dag_source"], "dag_source must be the path of a file.")
    # Leoflow joins even an absolute dag_source to the project's folder.
    dag_file = path.parent / (top.text("dag_source").lstrip("/") or "dag.py")
    groups, build = top.table("dbt_groups"), top.table("build")
    dbt = {name: (groups.table(name), line) for name, line in groups.lines.items()}
    dbt |= {"": (top.table("dbt"), top.lines["dbt"])} if "dbt" in top.nodes else {}
    index = PackageIndex(*map(build.table("package_index").text, PackageIndex._fields))
    return LeoflowYaml(
        path=path,
        lines=top.lines,
        dag_id=top.text("dag_id") or None,
        dag_file=None if "" in dbt else dag_file,
        python_version=python,
        opts_out=top.text("airflow_compat").lower() in ("false", "no", "off"),
        dependencies=top.items("dependencies", "a dependency"),
        connectors=top.items("connectors", "a connector"),
        system_packages=top.items("system_packages", "a system package"),
        include_paths=top.items("include_paths", "a path"),
        dbt_projects={n: Item(own.text("project") or ".", line) for n, (own, line) in dbt.items()},
        base_image=top.text("base_image"),
        dockerfile=build.text("dockerfile"),
        package_index=index if index.url else None,
    )


class _Table:
    """Keys and values. A key with no value counts as absent, but has its line."""

    def __init__(self, path: Path, node: yaml.Node | None) -> None:
        self.path = path
        self.lines: dict[str, int] = {}
        self.nodes: dict[str, yaml.Node] = {}
        for key, value in node.value if node else ():
            if not isinstance(key, yaml.ScalarNode) or key.tag == f"{_TAG}merge":
                raise self.mistake(key, "write each key as a plain word.")
            if key.value in self.lines:
                raise self.mistake(key, f"{key.value} appears twice. Keep one.")
            self.lines[key.value] = key.start_mark.line + 1
            if value.tag != f"{_TAG}null":
                self.nodes[key.value] = value

    def mistake(self, node: yaml.Node, fix: str) -> CompatError:
        return CompatError(f"{self.path}:{node.start_mark.line + 1}: {fix}")

    def text(self, key: str) -> str:
        return self._scalar(self.nodes[key], key) if key in self.nodes else ""

    def items(self, key: str, what: str) -> list[Item]:
        if (listed := self.nodes.get(key)) and not isinstance(listed, yaml.SequenceNode):
            raise self.mistake(listed, f'{key} must be a list. Start each line with "- ".')
        nodes = [node for node in listed.value if node.tag != f"{_TAG}null"] if listed else []
        return [Item(self._scalar(node, what), node.start_mark.line + 1) for node in nodes]

    def table(self, key: str) -> _Table:
        if (node := self.nodes.get(key)) and not isinstance(node, yaml.MappingNode):
            raise self.mistake(node, f"{key} must hold keys and values.")
        return _Table(self.path, node)

    def _scalar(self, node: yaml.Node, what: str) -> str:
        if not isinstance(node, yaml.ScalarNode):
            raise self.mistake(node, f"{what} must be text. Put it in quotes.")
        return str(node.value).strip()


def _refuse_near_misses(top: _Table) -> None:
    """Leoflow gains keys often, so only a near miss is sure to be a mistake."""
    known = (*KEYS, "airflow_compat")
    for key in (key for key in top.lines if key not in known):
        if near := difflib.get_close_matches(key.lower(), known, n=1, cutoff=0.85):
            where = f"{top.path}:{top.lines[key]}"
            raise CompatError(f"{where}: unknown key {key}. Did you mean {near[0]}?")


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
