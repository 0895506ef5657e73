"""Turns the paths that a user names into the things to check."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from leoflow_compat.dag import leoflow_yaml
from leoflow_compat.dag.leoflow_yaml import LeoflowYaml
from leoflow_compat.errors import CompatError

_NOT_SOURCE = ("node_modules", "site-packages", "dbt_packages", "__pycache__")


class Subject(NamedTuple):
    """A project, a DAG file with no project, or another DAG file of a project."""

    dag_file: Path | None
    config: LeoflowYaml | None

    @property
    def is_project(self) -> bool:
        own = self.config and self.config.dag_file
        same = bool(own and self.dag_file and own.resolve() == self.dag_file.resolve())
        return same or self.dag_file is None

    @property
    def python(self) -> str:
        return self.config.python_version if self.config else leoflow_yaml.DEFAULT_PYTHON


def expand(path: Path) -> list[Path]:
    """A folder stands for each project in it or below it."""
    if not path.is_dir():
        return [path]
    if found := list(_projects(path)):
        return found
    raise CompatError(f"{path}: no {' or '.join(leoflow_yaml.NAMES)} in it or below it.")


def read(path: Path) -> Subject:
    if path.suffix in (".yaml", ".yml"):
        config = leoflow_yaml.read(path)
        subject = Subject(config.dag_file, config)
    else:
        subject = Subject(path, leoflow_yaml.read_nearest(path))
    if subject.dag_file and not subject.dag_file.is_file():
        raise CompatError(f"{subject.dag_file}: no such DAG file.")
    # A requirement that cannot be read is found before any work is done.
    list(subject.config.requirements() if subject.config else ())
    return subject


def _projects(root: Path) -> Iterator[Path]:
    for folder, subfolders, _ in os.walk(root):
        subfolders[:] = sorted(n for n in subfolders if n[0] != "." and n not in _NOT_SOURCE)
        if found := leoflow_yaml.in_folder(Path(folder)):
            yield found
