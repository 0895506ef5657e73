"""The core names that provider releases import and the shim lacks."""

import ast
import json
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from leoflow_compat.config.grid import PROVIDER_PREFIX
from leoflow_compat.errors import UninstallableError
from leoflow_compat.packages import distributions
from leoflow_compat.packages.lockfile import Pins
from leoflow_compat.results.record import Record
from leoflow_compat.system.supervisor import Command, Supervisor
from leoflow_compat.system.uv import Uv
from leoflow_compat.upkeep import lazy_names, provider_imports, releases
from leoflow_compat.upkeep.provider_imports import Import, ImportedName

_COMPAT = f"{PROVIDER_PREFIX}common-compat"


class Use(Record):
    distribution: str
    file: str
    line: int


class MissingName(Record):
    name: str
    shim_file: str
    uses: list[Use]
    """The first in each provider."""
    is_new: bool = True
    """False if the locked releases of those providers miss it too."""


@dataclass(frozen=True)
class ShimProbe:
    """Asks the shim for names, through probe.py."""

    supervisor: Supervisor
    source: Path
    limit: int

    def missing(self, names: Iterable[ImportedName]) -> dict[ImportedName, tuple[str, str, bool]]:
        """The answer for each of these names that is missing, whatever its line."""
        asked = list({replace(name, line=0) for name in names})
        file = self.supervisor.scratch("probe") / "names.json"
        questions = [[each.path, each.is_module, each.attributes] for each in asked]
        file.write_text(json.dumps(questions))
        script = Path(__file__).with_name("probe.py")
        command: Command = [sys.executable, "-I", "-B", script, self.source, file]
        self.supervisor.run_or_raise(command, doing="import the shim", limit=self.limit)
        answers = zip(asked, json.loads(file.read_text()), strict=True)
        return {name: answer for name, answer in answers if answer}

    def file_for(self, module: str) -> str:
        path = module.replace(".", "/")
        is_package = (self.source / path).is_dir()
        return f"shim/src/{path}/__init__.py" if is_package else f"shim/src/{path}.py"


def find(uv: Uv, probe: ShimProbe, pins: Pins, airflow: str) -> tuple[list[MissingName], list[str]]:
    """What these releases would miss on that Airflow, widest first, and what could not be read."""
    unread: list[str] = []
    return _ranked(probe, imports_of(uv, pins, airflow, unread)), unread


def imports_of(
    uv: Uv, pins: Pins, airflow: str, unread: list[str]
) -> dict[tuple[str, str], list[Import]]:
    """By distribution and file. What cannot be read is added to `unread`."""
    compat = pins.get(_COMPAT) or releases.newest(uv, _COMPAT)
    lazy: dict[str, Sequence[ImportedName]] = {}
    for file, tree in _parsed(uv, _COMPAT, compat, []) if compat else ():
        lazy |= lazy_names.read(file.removesuffix(".py").replace("/", "."), tree)
    return {
        (name, file): lazy_names.follow(provider_imports.read(tree, airflow), lazy)
        for name, version in sorted(pins.items())
        for file, tree in _parsed(uv, name, version, unread)
    }


def _parsed(uv: Uv, name: str, version: str, unread: list[str]) -> Iterator[tuple[str, ast.Module]]:
    try:
        # Building an sdist would run the provider's code.
        site = uv.unpack(name, version, "--only-binary", ":all:")
    except UninstallableError:
        unread.append(f"{name} {version} has no wheel, so its imports were not read.")
        return
    for file in sorted(distributions.installed(site)[name].sources):
        if file.endswith(".py") and "/example_dags/" not in file:
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    tree = ast.parse((site / file).read_bytes())
            except (SyntaxError, ValueError) as error:
                unread.append(f"{file} of {name} {version} cannot be parsed: {error}.")
            else:
                yield file, tree


def _ranked(probe: ShimProbe, wanted: dict[tuple[str, str], list[Import]]) -> list[MissingName]:
    answers = probe.missing(
        name for each in wanted.values() for name in provider_imports.names(each)
    )
    modules = {path: module for path, module, _ in answers.values()}

    def missing_part(name: ImportedName) -> ImportedName | None:
        answer = answers.get(replace(name, line=0))
        return ImportedName(answer[0], name.line, answer[2]) if answer else None

    uses: dict[str, dict[str, Use]] = {}
    for (distribution, file), each in wanted.items():
        for name in provider_imports.unmet(each, missing_part):
            use = Use(distribution=distribution, file=file, line=name.line)
            uses.setdefault(name.path, {}).setdefault(distribution, use)
    found = [
        MissingName(
            name=path, shim_file=probe.file_for(modules[path]), uses=list(by_provider.values())
        )
        for path, by_provider in uses.items()
    ]
    return sorted(found, key=lambda each: (-len(each.uses), each.name))
