"""Holds what a DAG file imports against its project file and the tested versions."""

from collections.abc import Iterable, Iterator

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from leoflow_compat.config.grid import minor_of
from leoflow_compat.dag import class_uses, tables
from leoflow_compat.dag.leoflow_yaml import LeoflowYaml
from leoflow_compat.dag.report import (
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
    def __init__(
        self, config: LeoflowYaml | None, tested: TestedVersions, installed: Iterable[str] | None
    ) -> None:
        """With no environment to tell what is `installed`, the locks do."""
        self._config = config
        self._tested = tested
        self._listed: dict[str, tuple[SpecifierSet, int]] = {}
        for requirement, line in _applying(config) if config else ():
            for name, wanted in self._providers_in(requirement):
                earlier, first = self._listed.get(name, (SpecifierSet(), line))
                self._listed[name] = earlier & wanted, first
        if installed is None:
            installed = [each for name in self._listed for each in tested.brought_by(name)]
        self._brought = {*installed, *tables.airflow_modules().values()}

    def providers(self, parsed: Parsed) -> list[ProviderReport]:
        imports: dict[str, list[ModuleImport]] = {name: [] for name in self._listed}
        for each in parsed["providers"]:
            place = ModuleImport(module=each["module"], file=each["file"], line=each["line"])
            imports.setdefault(canonicalize_name(each["distribution"]), []).append(place)
        return [self._provider(name, places) for name, places in sorted(imports.items())]

    def problems(self, parsed: Parsed, providers: list[ProviderReport]) -> list[Problem]:
        """The load's problems and the providers', with no import's error beside its cause."""
        missing = [each for each in providers if each["status"] == "missing"]
        explained = {(at["file"], at["line"]) for each in missing for at in each["imports"]}
        own = [
            each
            for each in parsed["problems"]
            if (each["file"], each["line"]) not in explained or each["kind"] != "error"
        ]
        return own + [found for each in providers for found in self._provider_problems(each)]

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
            "classes": class_uses.find(imports, self._tested.levels(name)) if imports else [],
        }

    def _provider_problems(self, provider: ProviderReport) -> Iterator[Problem]:
        name, status, minor = provider["distribution"], provider["status"], self._tested.minor
        if status == "missing":
            where = (
                self._config.path.name if self._config else "a dexaflow.yaml beside the DAG file"
            )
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
