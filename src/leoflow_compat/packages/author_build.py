"""Builds the package in an author's folder, and reads what it and its tests require."""

import re
import shutil
import zipfile
from collections.abc import Iterable, Sequence
from importlib.metadata import PathDistribution
from pathlib import Path

from packaging.dependency_groups import resolve_dependency_groups
from packaging.errors import ExceptionGroup
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from leoflow_compat.config.author import AuthorPackage
from leoflow_compat.config.document import read_toml, suggest
from leoflow_compat.config.grid import minor_of
from leoflow_compat.errors import CompatError, UninstallableError
from leoflow_compat.packages.index_visits import IndexVisits
from leoflow_compat.packages.lockfile import REAL_AIRFLOW, SHIM
from leoflow_compat.system import working_copy
from leoflow_compat.system.storage import remove
from leoflow_compat.system.uv import Uv

# A `dev` list also brings linters and the like, so it counts only where there is none for tests.
_TEST_LISTS = (("test", "tests", "testing"), ("dev",))
# The plugin that reports a cell's tests needs these.
_PYTEST = ("pytest>=7", "pluggy>=1.2")


def build(
    uv: Uv, folder: Path, home: Path, *, extras: Sequence[str], caches: Sequence[Path]
) -> AuthorPackage:
    """The package as it is now, with these of its extras. `home` keeps its newest wheel."""
    file = folder / "pyproject.toml"
    pyproject = read_toml(file) if file.exists() else {}
    groups = _test_groups(file, pyproject.get("dependency-groups", {}))
    repository, tree = working_copy.repository_of(folder), uv.scratch("package") / "tree"
    place = folder.relative_to(repository)
    copy = working_copy.copy(repository, place, tree, without=caches)
    wheel = _build(uv, folder, copy, home, pyproject.get("build-system"))
    with zipfile.ZipFile(wheel) as archive:
        sources = tuple(name for name in archive.namelist() if name.endswith((".py", ".so")))
        info = next(each for each in zipfile.Path(archive).iterdir() if ".dist-info" in each.name)
        metadata = PathDistribution(info).metadata
    name, python = canonicalize_name(metadata["Name"]), uv.python.version
    _check_files(name, sources)
    for admitted in metadata.get_all("Requires-Python", []):
        if python not in SpecifierSet(admitted):
            raise CompatError(f"{name} requires Python {admitted}, not {python}. Give --python.")
    known = [canonicalize_name(each) for each in metadata.get_all("Provides-Extra", [])]
    for extra in extras:
        if canonicalize_name(extra) not in known:
            raise CompatError(f'{name} has no extra "{extra}". {suggest(extra, known)}')

    requires = tuple(metadata.get_all("Requires-Dist", []))

    def required(*with_extras: str) -> list[Requirement]:
        return _applying(requires, python, with_extras)

    for_users = required(*extras)
    names = next((each for each in _TEST_LISTS if {*each} & {*known, *groups}), ())
    lists = {f"the {each} extra": required(each) for each in names if each in known}
    lists |= {
        f"the {each} group": _applying(groups[each], python) for each in names if each in groups
    }
    for_tests = [each for listed in lists.values() for each in listed if each not in for_users]
    return AuthorPackage(
        name=name,
        wheel=wheel,
        sources=sources,
        requires=requires,
        airflow_requirements=tuple(
            each for each in for_users if each.name in (SHIM, *REAL_AIRFLOW)
        ),
        test_packages=(*_PYTEST, *map(_on_any_minor, for_tests)),
        test_lists=tuple(lists),
        tree=tree,
        place=place,
    )


def _build(uv: Uv, folder: Path, copy: Path, home: Path, build_system: object) -> Path:
    built = uv.scratch("wheel")
    command = ("build", "--wheel", "--python", uv.python.path, "--out-dir", str(built), str(copy))
    try:
        IndexVisits(home).ask(
            [build_system, uv.python],
            lambda offline: uv.run(*command, *["--offline"] * offline, doing=f"build {folder}"),
        )
    except UninstallableError as error:
        # What comes before uv's own words is meant for a dependency that has no wheel.
        said = re.sub(r"\A.*\n(The first to fail.*\n)?", "", str(error))
        said = said.replace(str(copy), str(folder))
        raise CompatError(f"{folder} does not build.\n{said}") from None
    remove(out := home / "wheel")
    out.mkdir(parents=True)
    return Path(shutil.move(next(built.glob("*.whl")), out))


def _check_files(name: str, sources: Sequence[str]) -> None:
    if not sources:
        raise CompatError(f"The wheel of {name} holds no module. Tell its build where the code is.")
    if "airflow/__init__.py" in sources:
        raise CompatError(
            f"The wheel of {name} holds airflow/__init__.py, which would replace Airflow's own. "
            "Package only your own folder under airflow/providers/."
        )


def _test_groups(pyproject: Path, table: object) -> dict[str, tuple[str, ...]]:
    if not isinstance(table, dict):
        raise CompatError(f"{pyproject}: dependency-groups must be a table.")
    wanted = {*map(canonicalize_name, table)} & {name for each in _TEST_LISTS for name in each}
    try:
        return {name: resolve_dependency_groups(table, name) for name in wanted}
    except ExceptionGroup as errors:
        raise CompatError(f"{pyproject}: dependency-groups: {errors.exceptions[0]}") from None


def _applying(listed: Iterable[str], python: str, extras: Sequence[str] = ()) -> list[Requirement]:
    """Those that hold for this Python and these extras, without their markers."""
    facts = {"python_version": minor_of(python), "python_full_version": python}
    found = []
    for each in map(Requirement, listed):
        marker, each.marker, each.name = each.marker, None, canonicalize_name(each.name)
        if not marker or any(marker.evaluate(facts | {"extra": name}) for name in ("", *extras)):
            found.append(each)
    return found


def _on_any_minor(requirement: Requirement) -> str:
    """A list for development often pins the Airflow that its author works with."""
    if requirement.name not in (SHIM, *REAL_AIRFLOW):
        return str(requirement)
    return f"{SHIM}[{','.join(sorted(requirement.extras))}]" if requirement.name == SHIM else SHIM
