"""What the matrix has shown for one Airflow minor.

`check` must start fast, so this reads the files without the models that validate them.
"""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from leoflow_compat.config.document import read_text, read_toml
from leoflow_compat.config.grid import PROVIDER_PREFIX
from leoflow_compat.config.lanes import LANES, Evidence
from leoflow_compat.config.project import Project
from leoflow_compat.dag import releases
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.lockfile import read_lockfile
from leoflow_compat.results import class_table
from leoflow_compat.results.status import GREEN


class Range(NamedTuple):
    oldest: Version
    newest: Version

    def __str__(self) -> str:
        return " to ".join(dict.fromkeys(map(str, self)))

    def admits(self, wanted: SpecifierSet) -> bool:
        """Whether some version in the range meets `wanted`: an end, a bound, or one just above."""
        candidates = list(self)
        for bound in (each.version.removesuffix(".*") for each in wanted):
            with contextlib.suppress(InvalidVersion):
                candidates += [Version(bound), Version(f"{Version(bound).base_version}.0.0.1")]
        return any(
            self.oldest <= each <= self.newest and wanted.contains(each, prereleases=True)
            for each in candidates
        )


class TestedVersions:
    def __init__(self, project: Project, leoflow: str | None, minor: str | None) -> None:
        self._project = project
        path = project.source("matrix.toml")
        with _reading(path):
            matrix = read_toml(path)
            self.release = releases.choose(matrix["airflow"], leoflow, minor)
            self.minor = self.release.minor
            self._distributions = {
                name: entry.get("distribution") for name, entry in matrix["providers"].items()
            }
        self._versions: dict[str, list[Version]] = {}
        self._failing: dict[str, list[Version]] = {}
        self._levels: dict[str, dict[str, Evidence]] = {}
        path = project.source("reports", "support.json")
        self._reports = path.parent
        with _reading(path):
            record = json.loads(read_text(path) if path.exists() else '{"schema": 1, "cells": []}')
            if record["schema"] != 1:
                raise CompatError(f"{path} has schema {record['schema']}. Upgrade to read it.")
            for cell in record["cells"]:
                if cell["minor"] == self.minor and LANES[cell["lane"]].runs_smoke_tests:
                    self._add(cell)

    def distribution(self, provider: str) -> str:
        return canonicalize_name(self._distributions.get(provider) or PROVIDER_PREFIX + provider)

    def has(self, provider: str) -> bool:
        return provider in self._distributions or provider in self._project.official_providers

    def is_provider(self, name: str) -> bool:
        return name.startswith(PROVIDER_PREFIX) or name in map(
            self.distribution, self._distributions
        )

    def range(self, name: str) -> Range | None:
        versions = self._versions.get(name)
        return Range(min(versions), max(versions)) if versions else None

    def failure(self, name: str, wanted: SpecifierSet) -> Version | None:
        """A failing release that `wanted` pins, or that an installer would take as the newest."""
        green = self._versions.get(name, [])
        for version in wanted.filter(self._failing.get(name, [])):
            if is_pin(wanted) or all(each <= version for each in green):
                return version
        return None

    def levels(self, name: str) -> dict[str, Evidence]:
        """Those of a provider's classes, by path."""
        if name not in self._levels:
            named = (each for each in self._distributions if self.distribution(each) == name)
            found = class_table.load(self._reports, next(named, name.removeprefix(PROVIDER_PREFIX)))
            self._levels[name] = {
                each.path: each.levels[self.minor] for each in found if self.minor in each.levels
            }
        return self._levels[name]

    def brought_by(self, name: str) -> list[str]:
        """The packages that come with a provider, as far as its lock tells."""
        for provider in self._distributions:
            path = self._project.source("locks", self.minor, f"{provider}.txt")
            if self.distribution(provider) == name and path.exists():
                return list(read_lockfile(path).user)
        return []

    def _add(self, cell: dict[str, str]) -> None:
        name = self.distribution(cell["provider"])
        # A stale entry's last verdict is still the best that is known.
        status = cell.get("was") or cell["status"]
        if status in GREEN:
            self._versions.setdefault(name, []).append(Version(cell["version"]))
        elif status == "fail" and cell.get("version"):
            self._failing.setdefault(name, []).append(Version(cell["version"]))


def is_pin(wanted: SpecifierSet) -> bool:
    return any(each.operator in ("==", "===") and "*" not in each.version for each in wanted)


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise CompatError(f"{path} is damaged. `leoflow-compat report` says how.") from None
