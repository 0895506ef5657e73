"""Holds what a DAG file imports against its leoflow.yaml and the tested versions."""

from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from leoflow_compat.config.grid import minor_of
from leoflow_compat.dag.leoflow_yaml import LeoflowYaml
from leoflow_compat.dag.report import (
    DagReport,
    ModuleImport,
    Parsed,
    Problem,
    ProviderReport,
    ProviderStatus,
    problem,
)
from leoflow_compat.dag.tested_versions import TestedVersions, is_pin
from leoflow_compat.errors import CompatError


class Review:
    """Creating one does all the work that needs no word from the parser."""

    def __init__(self, dag_file: Path, config: LeoflowYaml | None, tested: TestedVersions) -> None:
        self._dag_file = dag_file
        self._config = config
        self._tested = tested
        self._listed: dict[str, tuple[SpecifierSet, int]] = {}
        for requirement, line in _applying(config) if config else ():
            for name, wanted in self._providers_in(requirement):
                earlier, first = self._listed.get(name, (SpecifierSet(), line))
                self._listed[name] = earlier & wanted, first
        self._brought = {each for name in self._listed for each in tested.brought_by(name)}

    def report(self, parsed: Parsed) -> DagReport:
        imports: dict[str, list[ModuleImport]] = {name: [] for name in self._listed}
        for each in parsed["providers"]:
            place = ModuleImport(module=each["module"], file=each["file"], line=each["line"])
            imports.setdefault(canonicalize_name(each["distribution"]), []).append(place)
        providers = [self._provider(name, places) for name, places in sorted(imports.items())]
        problems = [*parsed["problems"], *self._project_problems(parsed)]
        problems += [found for each in providers for found in self._provider_problems(each)]
        return {
            "schema": 1,
            "ok": not problems,
            "airflow": self._tested.minor,
            "file": str(self._dag_file),
            "config": str(self._config.path) if self._config else None,
            "dags": parsed["dags"],
            "providers": providers,
            "problems": problems,
            "unresolved": parsed.get("unresolved", []),
        }

    def _providers_in(self, requirement: Requirement) -> Iterator[tuple[str, SpecifierSet]]:
        name = canonicalize_name(requirement.name)
        if name == "apache-airflow":
            for extra in map(canonicalize_name, requirement.extras):
                if self._tested.has(extra):
                    yield self._tested.distribution(extra), SpecifierSet()
        elif self._tested.is_provider(name):
            yield name, requirement.specifier

    def _provider(self, name: str, imports: list[ModuleImport]) -> ProviderReport:
        wanted = self._listed[name][0] if name in self._listed else SpecifierSet()
        tested = self._tested.range(name)
        status: ProviderStatus
        if name not in self._listed:
            status = "brought" if name in self._brought else "missing"
        elif self._tested.failure(name, wanted):
            status = "failing"
        elif tested is None:
            status = "untested"
        elif not tested.admits(wanted):
            status = "outside"
        else:
            status = "inside" if is_pin(wanted) else "unpinned"
        return {
            "distribution": name,
            "specifier": str(wanted),
            "status": status,
            "tested": {key: str(end) for key, end in tested._asdict().items()} if tested else None,
            "imports": imports,
        }

    def _provider_problems(self, provider: ProviderReport) -> Iterator[Problem]:
        name, status, minor = provider["distribution"], provider["status"], self._tested.minor
        if status == "missing":
            where = "leoflow.yaml" if self._config else "a leoflow.yaml beside the DAG file"
            first = provider["imports"][0]
            message = f"Add {name} under `dependencies` in {where}."
            yield problem("missing", message, first["file"], first["line"])
        elif status in ("outside", "failing") and self._config:
            wanted, line = self._listed[name]
            tested, failure = self._tested.range(name), self._tested.failure(name, wanted)
            verdict = f"gives {failure}, which fails" if failure else "is outside the tested range"
            advice = f" Pin a tested version: {tested}." if tested else ""
            message = f"{name}{wanted} {verdict} on Airflow {minor}.{advice}"
            yield problem("version", message, self._config.path, line)

    def _project_problems(self, parsed: Parsed) -> Iterator[Problem]:
        if not (config := self._config):
            return
        ids = [dag["dag_id"] for dag in parsed["dags"]]
        # A file that stopped early may have had more DAGs.
        if not parsed["problems"] and config.dag_file.resolve() == self._dag_file.resolve():
            if config.dag_id is None:
                yield problem("error", f"Add dag_id, one of: {', '.join(ids)}.", config.path, None)
            elif config.dag_id not in ids:
                message = f"dag_id is {config.dag_id}, but the DAG file makes {', '.join(ids)}."
                yield problem("error", message, config.path, None)


def _applying(config: LeoflowYaml) -> Iterator[tuple[Requirement, int]]:
    """The dependencies whose markers hold where a task runs, which may not be here."""
    python = config.python_version
    task = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
    task |= {"python_version": minor_of(python), "python_full_version": python}
    for requirement, line in config.requirements():
        try:
            if not requirement.marker or requirement.marker.evaluate(task):
                yield requirement, line
        except (KeyError, ValueError):
            raise CompatError(f"{config.path}:{line}: its marker cannot be evaluated.") from None
