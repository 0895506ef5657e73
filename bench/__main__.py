import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

from bench import commands, matrix, output, projects, scale, tasks
from leoflow_compat.errors import CompatError

PARTS = {
    "tasks": tasks,
    "output": output,
    "commands": commands,
    "projects": projects,
    "scale": scale,
    "matrix": matrix,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="nox -s bench --")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    parser.add_argument("--rounds", type=int, default=3, help="of the slow measurements")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or set(arguments.parts) - set(PARTS):
        parser.error(f"give one round or more, and parts among {', '.join(PARTS)}")
    # Both sides may write bytecode, and both use local servers.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["LEOFLOW_COMPAT_BACKEND"] = "local"
    print(
        f"Medians on {os.cpu_count()} cores, {platform.machine()}, {platform.python_version()}.\n"
    )
    print("| Measure | Against | Ours | Ratio | Goal | Met |\n|---|---|---|---|---|---|")
    for name in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory(prefix="leoflow-bench-") as folder:
            for row in PARTS[name].measure(Path(folder), arguments.rounds):
                print(row, flush=True)


try:
    main()
except CompatError as error:
    sys.exit(f"error: {error}")
