"""An author's own pytest suite, which runs with their settings in a new copy of their folder."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from leoflow_compat.config.author import AuthorPackage
from leoflow_compat.config.cell import Cell
from leoflow_compat.config.matrix import Settings
from leoflow_compat.config.project import Project
from leoflow_compat.packages import bytecode
from leoflow_compat.packages.distributions import Distribution
from leoflow_compat.run.suite import CLASS_FOLDERS, Suite
from leoflow_compat.system import working_copy

# A small package may have hook.py where a large one has hooks/.
_KINDS = (*CLASS_FOLDERS, *(name.removesuffix("s") for name in CLASS_FOLDERS))
_TEST_FILES = ("test_*.py", "*_test.py", "conftest.py")


@dataclass(frozen=True, kw_only=True)
class AuthorSuite(Suite):
    package: AuthorPackage
    cache: Path

    def with_arguments(self, arguments: Sequence[str], typed_in: Path) -> Suite:
        """Their paths start at the package's folder."""
        return replace(self, options=arguments)

    def pytest_command(self, timeout: int) -> list[str]:
        plugins = ("-p", "leoflow_report", "-p", "leoflow_author")
        return [*plugins, "--continue-on-collection-errors", *self.options]

    @contextlib.contextmanager
    def working_folder(self, scratch: Path) -> Iterator[Path]:
        try:
            yield working_copy.copy(self.package.tree, self.package.place, scratch / "project")
        finally:
            bytecode.forget(self.cache, scratch)


def author_suite(project: Project, cell: Cell) -> Suite:
    package = cell.package
    assert package, "every cell of the author's lane has one"
    folder = package.tree / package.place
    tops = {path.partition("/")[0].partition(".")[0] for path in package.sources}
    # pytest imports the tests that are inside a package as its modules, so from the folder.
    installed = {"airflow", *(top for top in tops if not _holds_tests(folder, top))}
    return AuthorSuite(
        package=package,
        cache=project.cache,
        modules=_components,
        root=folder,
        is_plain_pytest=True,
        services=cell.services(project.matrix),
        settings=Settings(
            cell_env={
                "LEOFLOW_INSTALLED": " ".join(sorted(installed)),
                # For --doctest-modules, which collects a file and gets the installed module.
                "PY_IGNORE_IMPORTMISMATCH": "1",
            }
        ),
    )


def _components(distribution: Distribution) -> list[str]:
    modules = {module for kind in _KINDS for module in distribution.modules(kind)}
    return sorted(module for module in modules if not _is_test(module))


def _is_test(module: str) -> bool:
    path = Path(f"{module.replace('.', '/')}.py")
    return bool({"test", "tests"} & {*path.parts}) or any(map(path.match, _TEST_FILES))


def _holds_tests(folder: Path, top: str) -> bool:
    homes = [folder / top, *folder.glob(f"*/{top}")]
    files = (file.relative_to(home.parent) for home in homes for file in home.rglob("*.py"))
    return any(_is_test(".".join(file.with_suffix("").parts)) for file in files)
