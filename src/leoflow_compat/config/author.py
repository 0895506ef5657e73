"""What `leoflow-compat test` knows of a package that it has built from its author's folder."""

from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from leoflow_compat.config.matrix import Airflow

TASK_SDK = "apache-airflow-task-sdk"


@dataclass(frozen=True, kw_only=True)
class AuthorPackage:
    name: str
    wheel: Path
    sources: tuple[str, ...]
    """The Python files and extension modules in the wheel."""
    requires: tuple[str, ...]
    """All that its metadata requires, for any extra."""
    airflow_requirements: tuple[Requirement, ...]
    """What it requires of Airflow, its core and its task SDK."""
    test_packages: tuple[str, ...]
    test_lists: tuple[str, ...]
    """Where those are declared, such as "the test extra"."""
    tree: Path
    """The copy that it was built from: of its repository, if it is in one."""
    place: Path
    """The package's folder, from the top of `tree`."""

    def excluding(self, airflow: Airflow) -> Requirement | None:
        """The requirement, if there is one, that this release of Airflow does not meet."""
        major, _, rest = airflow.version.partition(".")
        for each in self.airflow_requirements:
            # Airflow 3.2.2 comes with task SDK 1.2.2.
            version = f"{int(major) - 2}.{rest}" if each.name == TASK_SDK else airflow.version
            if version not in each.specifier:
                return each
        return None

    def is_own(self, module: str) -> bool:
        """Whether the module, present or not, belongs in one of the wheel's regular packages."""
        path = Path(*module.split("."))
        packages = {Path(each).parent for each in self.sources if each.endswith("/__init__.py")}
        return any(map(path.is_relative_to, packages - {Path("airflow/providers")}))
