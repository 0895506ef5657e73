"""`leoflow-compat record`."""

import argparse

from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.system.storage import holds, write_atomically
from leoflow_compat.upkeep import recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--fresh", action="store_true", help="read unchanged providers again")


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    if not (cells := recording.core_cells(project)):
        raise CompatError("matrix.toml has no row for the shim itself, so nothing is recorded.")
    folder = project.root / "smoke" / cells[-1].provider / "recorded"
    with Toolchain(project) as tools:
        files = {folder / "answers.jsonl": recording.answers(project, tools, cells[-1])}
        for cell in cells:
            path = folder / f"names-{cell.minor}.txt"
            pins = recording.locked_providers(project, cell.minor)
            written = path.read_text("utf-8").partition("\n")[0] if path.exists() else None
            if arguments.fresh or written != recording.heading(pins):
                files[path] = recording.used_names(tools.uv, pins, cell.airflow.version)
    files |= recording.departures_page(project, cells[-1].provider)
    changed = [path for path, text in files.items() if not holds(path, text)]
    for path in changed:
        write_atomically(path, files[path])
        print(f"Wrote {path.relative_to(project.root)}")
    print(f"{len(changed)} files changed.")
    return 0
