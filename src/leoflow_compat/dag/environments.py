"""Remembers the environment of each recipe, so that a warm check starts no tool."""

import contextlib
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from leoflow_compat.config.project import Project
from leoflow_compat.dag import tables
from leoflow_compat.dag.recipe import Environment, Recipe
from leoflow_compat.errors import CompatError, InfrastructureError, UninstallableError
from leoflow_compat.packages import bytecode
from leoflow_compat.system.storage import digest, digest_files, remove, write_atomically

# What is not pinned is resolved again after this long.
_FRESH_SECONDS = 24 * 3600


class Builds(Protocol):
    def build(self, recipe: Recipe) -> Environment: ...


class Environments:
    def __init__(self, project: Project, minor: str, builder: Callable[[], Builds]) -> None:
        """`builder` is called only if an environment must be built, as its tools start slowly."""
        self.bytecode = bytecode.prefix(project.cache)
        self._records = project.cache / "projects" / "recipes"
        self._builder = builder
        self._outcomes: dict[Recipe, Environment | CompatError] = {}
        shim, matrix = project.shim, project.source("matrix.toml")
        self._inputs = [
            minor,
            digest_files(shim, [shim / "pyproject.toml", shim / "src"]),
            digest_files(matrix.parent, [matrix]),
            tables.airflow_modules(),
        ]

    def get(self, recipe: Recipe) -> Environment:
        if recipe not in self._outcomes:
            try:
                self._outcomes[recipe] = self._find_or_build(recipe)
            except CompatError as error:
                self._outcomes[recipe] = error
        if isinstance(outcome := self._outcomes[recipe], CompatError):
            raise outcome
        return outcome

    def _find_or_build(self, recipe: Recipe) -> Environment:
        path = self._records / f"{digest(self._inputs, recipe, recipe.indexes)}.json"
        known = _recorded(path)
        # What a file or a repository holds can change at any time.
        is_fixed = known and not any(pin.startswith("@") for pin in known.pins.values())
        if known and is_fixed and time.time() - path.stat().st_mtime < _FRESH_SECONDS:
            return known
        try:
            built = self._builder().build(recipe)
        except InfrastructureError as error:
            if known and not isinstance(error, UninstallableError):
                return known
            raise
        record = [str(built.folder), built.pins, built.added, _state(built.folder)]
        write_atomically(path, json.dumps(record))
        return built


def _recorded(path: Path) -> Environment | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        folder, pins, added, state = json.loads(path.read_bytes())
        if state == _state(Path(folder)):
            return Environment(Path(folder), pins, added)
        if Path(folder).parent == path.parents[1] / "venvs":
            remove(Path(folder))
    return None


def _state(folder: Path) -> str:
    """Changes when a package, the shim's wheel or the interpreter goes."""
    names = [path.name for path in (*folder.glob("lib/*/site-packages/*"), *folder.glob("*.whl"))]
    return digest(sorted(set(names) - {"__pycache__"}), (folder / "bin" / "python").exists())
