"""matrix.toml: the only list of minors, tiers, providers, services and known gaps."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from packaging.requirements import Requirement
from packaging.version import Version
from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)

from leoflow_compat.config import grid, placeholders
from leoflow_compat.config.document import explain, known_minor, read_toml, suggest
from leoflow_compat.config.grid import PROVIDER_PREFIX
from leoflow_compat.config.lanes import LANES, Evidence
from leoflow_compat.errors import CompatError

DATABASES = ("postgres", "mysql", "redis")


def _shaped(pattern: str, example: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f'"{text}" must look like {example}')
        return text

    return AfterValidator(check)


def _requirement(text: str) -> str:
    return str(Requirement(text))


def _lockable(text: str) -> str:
    if Requirement(text).url:
        raise ValueError(
            "a lock holds names and versions, so this cannot be a file or a URL. Give the name, "
            "and put the wheel's folder in UV_FIND_LINKS; or try it with `leoflow-compat sweep`"
        )
    return text


Name = Annotated[str, _shaped(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", "dbt-cloud")]
RequirementText = Annotated[str, AfterValidator(_requirement)]
Lockable = Annotated[RequirementText, AfterValidator(_lockable)]
DistributionName = Annotated[Lockable, _shaped(r"[\w.-]+", "acme-provider, a name alone")]
LaneName = Annotated[str, _shaped("|".join(LANES), " or ".join(LANES))]
Percent = Annotated[int, Field(ge=0, le=100)]
Reason = Annotated[str, _shaped(r"(?s).*\S.*", "a sentence that gives the reason")]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


class Airflow(Table):
    version: Annotated[str, _shaped(r"\d+\.\d+\.\d+", '"3.2.2", the newest patch')]
    released: AwareDatetime
    leoflow: list[str] = []

    @property
    def minor(self) -> str:
        return grid.minor_of(self.version)


class Connection(Table):
    conn_type: str
    host: str = ""
    login: str = ""
    password: str = ""
    port: Annotated[
        str, BeforeValidator(str), _shaped(r"|\d{1,5}|\$\{\w+\}", '5432 or "${port}"')
    ] = ""
    schema_: str = Field("", alias="schema")
    extra: dict[str, Any] = {}


class Settings(Table):
    """What a cell is told. Text may hold ${placeholders}."""

    connections: dict[str, Connection] = {}
    variables: dict[str, str] = {}
    cell_env: dict[str, str] = {}


class Service(Settings):
    evidence: Evidence | None = None
    image: str | None = None
    conda: list[str] = []
    pip: list[RequirementText] = []
    npm: list[str] = []
    command: list[str] = []
    env: dict[str, str] = {}
    ready: str = ""
    unprivileged: bool = False
    """For a server that refuses root: root runs it as nobody."""
    stop_signal: Literal["SIGKILL", "SIGINT", "SIGQUIT", "SIGTERM"] = "SIGKILL"


class Provider(Settings):
    tier: str
    distribution: DistributionName | None = None
    services: list[str] = []
    needs: list[Lockable] = []
    test_packages: list[Lockable] = []
    floor: Annotated[str, AfterValidator(lambda text: str(Version(text)))] | None = None
    evidence: Evidence | None = None


class Build(Table):
    """What a package with no wheel needs in order to compile."""

    conda: list[str]
    env: dict[str, str] = {}


class Gap(Table):
    provider: str
    tests: Annotated[list[str], Field(min_length=1)]
    reason: Reason
    error: str = ""
    """If given, only a failure whose message holds this text is the gap."""
    minors: list[str] = []
    lanes: list[LaneName] = []


class Upstream(Table):
    """The providers' own unit tests."""

    tiers: list[str] = []
    minors: list[str] = []
    packages: list[Lockable] = []
    packages_of: dict[Name, list[Lockable]] = {}
    leave_out: list[Lockable] = []
    """Of what an sdist asks for its tests."""
    parts: dict[Name, Annotated[int, Field(ge=1, le=32)]] = {}
    percent: Percent = 98
    percent_of: dict[Name, Percent] = {}
    """For providers that are held to another."""

    def percent_for(self, provider: str) -> int:
        return self.percent_of.get(provider, self.percent)


class Sweep(Table):
    minors: list[str] = []
    needs: dict[Name, list[Lockable]] = {}


class Limits(Table):
    """In seconds, but for the last."""

    test: Annotated[int, Field(gt=0)] = 60
    cell: Annotated[int, Field(gt=0)] = 300
    start: Annotated[int, Field(gt=0)] = 60
    install: Annotated[int, Field(gt=0)] = 900
    sweep_megabytes: Annotated[int, Field(gt=0)] = 8000


class Matrix(Table):
    python: Annotated[str, _shaped(r"3\.\d+(\.\d+)?", '"3.11"')]
    airflow: Annotated[list[Airflow], Field(min_length=1)]
    tiers: Annotated[dict[Name, list[str]], Field(min_length=1)]
    providers: dict[Name, Provider] = {}
    services: dict[Name, Service] = {}
    builds: dict[str, Build] = {}
    gaps: list[Gap] = []
    upstream: Upstream = Field(default_factory=Upstream)
    sweep: Sweep = Field(default_factory=Sweep)
    limits: Limits = Field(default_factory=Limits)

    @property
    def minors(self) -> dict[str, Airflow]:
        """Oldest first."""
        releases = {release.minor: release for release in self.airflow}
        return {minor: releases[minor] for minor in grid.in_order(releases)}

    @property
    def main_minor(self) -> str:
        """The newest that a Leoflow release uses, or else the newest."""
        minors = self.minors
        return max(reversed(minors), key=lambda minor: bool(minors[minor].leoflow))

    def release(self, minor: str) -> Airflow:
        return self.minors[known_minor(minor, self.minors)]

    def minors_of(self, tier: str) -> list[str]:
        return grid.expand(self.tiers[tier], self.minors)

    def distribution(self, provider: str) -> str:
        entry = self.providers.get(provider)
        return (entry and entry.distribution) or PROVIDER_PREFIX + provider

    def extra(self, provider: str) -> list[str]:
        """What `apache-airflow[provider]` brings: the provider, then what it uses undeclared."""
        entry = self.providers.get(provider)
        needs = [*(entry.needs if entry else []), *self.sweep.needs.get(provider, [])]
        return [self.distribution(provider), *dict.fromkeys(needs)]

    def evidence(self, provider: str) -> Evidence:
        """A provider's evidence is as weak as its weakest service's."""
        entry = self.providers[provider]
        labels: list[Evidence] = [entry.evidence] if entry.evidence else []
        for name in entry.services:
            service = self.services[name]
            # Only the built-in databases are known to be real.
            labels.append(service.evidence or ("emulator" if service.command else "real server"))
        return max(labels, key=get_args(Evidence).index) if labels else "unit tests"


def load(path: Path, smoke: Callable[[str], Path], official: list[str]) -> Matrix:
    try:
        matrix = Matrix.model_validate(read_toml(path))
    except ValidationError as error:
        tables = [*Table.__subclasses__(), *Settings.__subclasses__()]
        keys = [field.alias or name for t in tables for name, field in t.model_fields.items()]
        raise CompatError(explain(error, path, keys)) from None
    if mistakes := [*_broken_references(matrix, smoke, official), *_broken_services(matrix)]:
        raise CompatError("\n".join(f"{path}: {mistake}" for mistake in mistakes))
    return matrix


def _broken_references(
    matrix: Matrix, smoke: Callable[[str], Path], official: list[str]
) -> Iterator[str]:
    def unknown(key: str, noun: str, used: list[str], known: list[str]) -> Iterator[str]:
        for name in used:
            if name not in known:
                yield f'{key}: unknown {noun} "{name}". {suggest(name, known)}'

    minors, providers = list(matrix.minors), [*matrix.providers, *official]
    if len(minors) < len(matrix.airflow):
        yield "airflow: two entries have the same minor. Keep the newest patch of each."
    lists = {f"tiers.{tier}": wanted for tier, wanted in matrix.tiers.items()}
    lists |= {"upstream.minors": matrix.upstream.minors, "sweep.minors": matrix.sweep.minors}
    words = grid.meanings(matrix.minors)
    for key, wanted in lists.items():
        yield from unknown(key, "minor", wanted, list(words))
        if "leoflow" in wanted and not grid.expand(wanted, matrix.minors):
            yield f'{key}: "leoflow" means no minor, as no [[airflow]] entry has a leoflow key.'
    yield from unknown("upstream.tiers", "tier", matrix.upstream.tiers, [*matrix.tiers, "all"])
    for key in ("packages_of", "parts", "percent_of"):
        named = list(getattr(matrix.upstream, key))
        yield from unknown(f"upstream.{key}", "provider", named, providers)
    yield from unknown("sweep.needs", "provider", list(matrix.sweep.needs), providers)
    for name, provider in matrix.providers.items():
        key = f"providers.{name}"
        yield from unknown(f"{key}.tier", "tier", [provider.tier], list(matrix.tiers))
        yield from unknown(f"{key}.services", "service", provider.services, list(matrix.services))
        yield from placeholders.mistakes(key, provider.model_dump(), placeholders.OF_CELL)
        if name in ("all", *LANES, *matrix.tiers):
            yield f"{key}: a tier or a lane has this name too. Rename one."
        if not smoke(name).is_dir():
            yield f"{key}: there is no smoke folder. Create {smoke(name)} with its tests."
    for number, gap in enumerate(matrix.gaps, 1):
        yield from unknown(f"gaps[{number}].provider", "provider", [gap.provider], providers)
        yield from unknown(f"gaps[{number}].minors", "minor", gap.minors, minors)


def _broken_services(matrix: Matrix) -> Iterator[str]:
    for name, service in matrix.services.items():
        key = f"services.{name}"
        if service.command:
            if not service.ready:
                yield f"{key}.ready: add the text that the server prints once it serves."
            of_server = service.model_dump(include={"command", "env", "ready"})
            yield from placeholders.mistakes(key, of_server, placeholders.OF_SERVER)
            if "prefix" in placeholders.used(service) and not service.conda:
                yield f"{key}: ${{prefix}} is the folder of its conda packages. Add conda."
            if service.unprivileged and (service.pip or service.npm):
                yield (
                    f"{key}.unprivileged: that user may not reach root's Python or cache. "
                    "Take every package from conda, and none from pip or npm."
                )
        elif name not in DATABASES:
            yield f"{key}.command: add one. Only {', '.join(DATABASES)} are built in."
        elif not (service.image and service.conda):
            yield f"{key}: add both image and conda, for a container and for a local server."
        of_cell = service.model_dump(include=set(Settings.model_fields))
        known = (*(placeholders.OF_SERVER if service.command else ()), *placeholders.OF_CELL)
        yield from placeholders.mistakes(key, of_cell, known)
