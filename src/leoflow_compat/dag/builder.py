"""Resolves a recipe beside the shim, and builds its venv in the cache."""

import json
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from leoflow_compat.config.project import Project
from leoflow_compat.dag import authoring, interpreters, tables
from leoflow_compat.dag.recipe import Environment, Recipe
from leoflow_compat.dag.report import Addition
from leoflow_compat.errors import InfrastructureError, UninstallableError
from leoflow_compat.packages import bytecode, distributions
from leoflow_compat.packages.lockfile import REAL_AIRFLOW, SHIM, Lockfile, Pins, from_file, pinned
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.system.environment import clean_environment
from leoflow_compat.system.storage import digest, digest_files
from leoflow_compat.system.uv import Uv
from leoflow_compat.text import last_lines


class Builder:
    def __init__(
        self, project: Project, tools: Toolchain, minor: str, say: Callable[[str], None]
    ) -> None:
        self._project = project
        self._tools = tools
        self._say = say
        self._airflow = project.matrix.minors[minor]
        self._undeclared = undeclared_needs(project)

    def build(self, recipe: Recipe) -> Environment:
        """What is added may have needs of its own, so this repeats until nothing is."""
        self._say(f"Preparing an environment for {', '.join(recipe.listed + recipe.added) or SHIM}")
        python = self.interpreter(recipe.python)
        added: dict[str, str] = {}
        pins: Pins = {}
        while True:
            whole = recipe._replace(added=(*recipe.added, *added))
            pins = self.resolve(whole, pins, "--python", str(python))
            needs = {need: name for name in pins for need in self._undeclared.get(name, [])}
            if needs.keys() <= added.keys():
                folder = self._venv(recipe, python, pins)
                needs = dict(self._imported(folder, recipe, pins))
                if needs.keys() <= added.keys():
                    break
            added = needs | added
        reasons = {need: f"{name} uses it without declaring it" for need, name in added.items()}
        additions = [Addition(requirement=n, reason=why) for n, why in sorted(reasons.items())]
        return Environment(folder, pins, additions)

    def interpreter(self, python: str) -> Path:
        if Path(python).is_absolute():
            return Path(python)
        limit = self._project.matrix.limits.install
        uv = Uv(self._tools.supervisor, self._project.cache, python, limit)
        return interpreters.find(uv, self._tools.conda)

    def resolve(self, recipe: Recipe, preferred: Pins, *options: str) -> Pins:
        """The releases that meet the recipe, but for the shim. `options` are uv's."""
        folder = self._tools.uv.scratch("resolve")
        # A requirement for a file binds every other one of that name, and still honours a
        # provider's lower bound on Airflow, which an override would not.
        wanted = [from_file(SHIM, self._tools.wheels.get(self._airflow))]
        wanted += _beside_the_shim(recipe.listed)
        wanted += [each for each in recipe.added if each != authoring.NAME]
        # uv keeps the versions that it finds in the output file wherever it can.
        versions = pinned({name: pin for name, pin in preferred.items() if pin[0] != "@"})
        for name, lines in {"in": wanted, "out": versions, "excluded": REAL_AIRFLOW}.items():
            (folder / f"{name}.txt").write_text("\n".join(lines), encoding="utf-8")
        self._tools.uv.run(
            *("pip", "compile", "in.txt", "--output-file", "out.txt", "--excludes", "excluded.txt"),
            *("--quiet", "--no-header", "--no-annotate", "--directory", str(folder), *options),
            doing=f"install these dependencies beside the shim for Airflow {self._airflow.minor}",
            env=recipe.index_settings,
        )
        text = (folder / "out.txt").read_text(encoding="utf-8")
        found = re.findall(r"^([\w.-]+)(?:==| (?=@))(.+)$", text, re.M)
        return {canonicalize_name(name): pin for name, pin in found if name != SHIM}

    def _venv(self, recipe: Recipe, python: Path, pins: Pins) -> Path:
        wheel, uv = self._tools.wheels.get(self._airflow), self._tools.uv
        has_authoring = authoring.NAME in recipe.added
        files = [_file_state(pin) for pin in pins.values() if pin[0] == "@"]
        key = digest(python.resolve(), wheel, pins, has_authoring, files, recipe.indexes)

        def sync(folder: Path, env: Mapping[str, str], flags: Sequence[str]) -> None:
            uv.run(
                *("pip", "sync", "requirements.txt", "--directory", folder, "--python", folder),
                *(*flags, *(f"--refresh-package={n}" for n in pins if pins[n][0] == "@")),
                doing="install the project's dependencies",
                env={**recipe.index_settings, **env},
            )

        def create(folder: Path) -> None:
            uv.run("venv", "--no-project", "--python", python, folder, doing="create a venv")
            shutil.copy(wheel, folder)
            wanted = [*pinned(pins), from_file(SHIM, wheel)]
            if has_authoring:
                wanted.append(from_file(authoring.NAME, authoring.write_wheel(folder)))
            (folder / "requirements.txt").write_text("\n".join(wanted), encoding="utf-8")
            try:
                sync(folder, {}, ())
            except UninstallableError:
                # matrix.toml may know where to get the libraries that a package is built against.
                env, flags = self._tools.venvs.build_settings(Lockfile(pins, {}))
                if not flags:
                    raise
                sync(folder, env, flags)
            site = next(folder.glob("lib/*/site-packages"))
            installed = distributions.installed(site)
            bytecode.share(self._project.cache, site, installed, distributions.roots(installed))

        return self._tools.cache.folder(f"projects/venvs/{key}", create)

    def _imported(self, venv: Path, recipe: Recipe, pins: Pins) -> Iterator[tuple[str, str]]:
        """What came with Airflow and is not in `pins`, each with a package that imports it."""
        listed = [canonicalize_name(Requirement(each).name) for each in recipe.listed]
        if not listed:
            return
        modules = [module for module, name in tables.airflow_modules().items() if name not in pins]
        folder = self._tools.uv.scratch("packages")
        (folder / "in.json").write_text(json.dumps({"listed": listed, "modules": modules}))
        finished = self._tools.supervisor.run(
            [venv / "bin/python", "-m", "airflow._leoflow.parser.packages", folder / "in.json"],
            limit=self._project.matrix.limits.install,
            env={
                **clean_environment(folder),
                "PYTHONPYCACHEPREFIX": str(bytecode.prefix(self._project.cache)),
                "PYTHONWARNINGS": "ignore",
            },
        )
        if finished.status != 0:
            said = last_lines(finished.output)
            raise InfrastructureError(f"Could not read the packages' imports.\n{said}")
        for each in json.loads(finished.output.strip().rpartition("\n")[2]):
            name = tables.came_with_airflow(each["module"])
            if name and name not in pins and name not in each["extras"]:
                yield name, each["package"]


def undeclared_needs(project: Project) -> dict[str, list[str]]:
    """What matrix.toml says that each provider uses without declaring it."""
    return {canonicalize_name(name): needs for name, *needs in project.extras.values()}


def _beside_the_shim(listed: Iterable[str]) -> Iterator[str]:
    """The shim stands in for each part of Airflow, and keeps its extras."""
    for each in map(Requirement, listed):
        if canonicalize_name(each.name) not in (SHIM, *REAL_AIRFLOW):
            yield str(each)
        elif each.extras:
            extras = f"{SHIM}[{','.join(sorted(each.extras))}]"
            yield f"{extras} ; {each.marker}" if each.marker else extras


def _file_state(pin: str) -> object:
    """Changes with what a pin of a local file or folder holds. uv pins a repository's commit."""
    url = urlsplit(pin.removeprefix("@ "))
    path = Path(unquote(url.path))
    return digest_files(path.parent, [path]) if url.scheme == "file" else None
