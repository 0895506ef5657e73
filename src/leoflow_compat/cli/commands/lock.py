"""`leoflow-compat lock`."""

import argparse

from leoflow_compat.config.lanes import PinSource
from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.system.storage import holds, write_atomically
from leoflow_compat.upkeep import locking


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("selection", nargs="*", help="as for `run`; default: all")


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    if not (project.root / "matrix.toml").exists():
        raise CompatError(
            "There is no matrix.toml here, so nothing would read the locks. "
            "To pin a DAG project's packages, run `leoflow-compat image`."
        )
    cells = select(project, arguments.selection or ["all"])
    if others := [cell.name for cell in cells if cell.lane.pins is not PinSource.LOCKFILE]:
        raise CompatError(f"{others[0]} has no lock: its lane is resolved when it runs.")
    with Toolchain(project) as tools:
        files = locking.lockfiles(tools.resolver, cells)
        if not arguments.selection:
            files |= locking.provider_list(tools.uv, project.matrix)
    # Nothing is written until all is resolved, so a failure leaves the locks as they were.
    changed = [path for path, text in files.items() if not holds(project.root / path, text)]
    for path in changed:
        write_atomically(project.root / path, files[path])
        print(f"Wrote {path}")
    for path in [] if arguments.selection else locking.unused(project.root, cells):
        path.unlink()
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
        print(f"Removed {path.relative_to(project.root)}")
    print(f"{len(changed)} of {len(files)} files changed.")
    return 0
