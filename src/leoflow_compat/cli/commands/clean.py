"""`leoflow-compat clean`."""

import argparse

from filelock import FileLock, Timeout

from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.system.storage import remove


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Results and reports stay. So does a UV_CACHE_DIR of your own."


def main(arguments: argparse.Namespace) -> int:
    project = Project.here()
    for alive in project.server_cache.glob("runs/*/alive"):
        try:
            FileLock(alive, timeout=0).acquire()
        except Timeout:
            raise CompatError("A run is using the caches. Try again when it ends.") from None
    for cache in dict.fromkeys([project.cache, project.server_cache]):
        remove(*cache.glob("*"))
        print(f"Emptied {cache}")
    return 0
