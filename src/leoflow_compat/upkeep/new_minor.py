"""Works out what adding an Airflow minor changes in a project."""

from pathlib import Path

from packaging.version import Version

from leoflow_compat.config.cell import every_cell
from leoflow_compat.config.document import read_text
from leoflow_compat.config.lanes import LOCKED
from leoflow_compat.config.matrix import Airflow, Matrix
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.system.storage import holds, write_atomically
from leoflow_compat.system.uv import Uv
from leoflow_compat.upkeep import locking, releases
from leoflow_compat.upkeep.matrix_entry import with_release


def release_to_add(uv: Uv, matrix: Matrix, minor: str) -> Airflow:
    release = releases.newest_patch(uv, minor)
    known = matrix.minors.get(minor)
    if known and Version(known.version) > Version(release.version):
        raise CompatError(
            f"matrix.toml has Airflow {known.version}, but the index offers only "
            f"{release.version}. If {known.version} was yanked, put {release.version} in its place "
            "and run `leoflow-compat lock`."
        )
    return known if known and known.version == release.version else release


def changed_files(project: Project, release: Airflow, draft: Path) -> dict[Path, str | None]:
    """Their text, or None to remove one. The folder `draft` takes a copy, and any failure."""
    text = (project.root / "matrix.toml").read_bytes().decode()
    if release != project.matrix.minors.get(release.minor):
        text = with_release(text, release)
    (draft / "shim").symlink_to(project.shim)
    (draft / "smoke").symlink_to(project.source("smoke"))
    write_atomically(draft / "matrix.toml", text)
    providers = Path("locks", "providers.txt")
    write_atomically(draft / providers, read_text(project.source(providers)))
    with Toolchain(Project(draft)) as tools:
        drafted = locking.provider_list(tools.uv, Project(draft).matrix)
    for path, listing in drafted.items():
        write_atomically(draft / path, listing)
    cells = every_cell(Project(draft), [LOCKED])
    with Toolchain(Project(draft)) as tools:
        due = [cell for cell in cells if cell.minor == release.minor]
        drafted |= locking.lockfiles(tools.resolver, due) | {Path("matrix.toml"): text}

    files: dict[Path, str | None] = {
        project.root / path: text
        for path, text in drafted.items()
        if not holds(project.root / path, text)
    }
    return files | dict.fromkeys(locking.unused(project.root, cells))
