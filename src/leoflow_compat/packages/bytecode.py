"""Lets venvs that hold the same release share its bytecode.

Under PYTHONPYCACHEPREFIX, Python keeps bytecode in a tree that mirrors the sources' paths. Each
package's place in that tree is a link to one folder for that release, so a module is compiled
once, by whichever cell first imports it. Python still checks every file against its source.
"""

import shutil
from pathlib import Path

from leoflow_compat.packages.distributions import Distribution
from leoflow_compat.system.storage import remove


def prefix(cache: Path) -> Path:
    return cache / "bytecode" / "tree"


def forget(cache: Path, folder: Path) -> None:
    shutil.rmtree(_mirror(cache, folder), ignore_errors=True)


def share(
    cache: Path, site: Path, distributions: dict[str, Distribution], roots: dict[str, set[str]]
) -> None:
    mirror = _mirror(cache, site)
    for path in list(mirror.glob("*")):
        if not _is_current(path, site):
            remove(path)
    for name, distribution in distributions.items():
        # uv links a release's files from one unpacked copy, and their time identifies that copy.
        copy = (distribution.info / "METADATA").stat().st_mtime_ns
        release = cache / "bytecode" / "releases" / f"{distribution.info.stem}-{copy}"
        for root in roots[name]:
            if not root.endswith((".py", ".so")):
                (release / root).mkdir(parents=True, exist_ok=True)
                (mirror / root).parent.mkdir(parents=True, exist_ok=True)
                (mirror / root).symlink_to(release / root)


def _mirror(cache: Path, folder: Path) -> Path:
    return prefix(cache) / folder.relative_to(folder.anchor)


def _is_current(path: Path, site: Path) -> bool:
    """Whether this is the bytecode of a top-level module, made since the module was installed.

    Python's own check is of size and whole seconds, in which two releases can be alike.
    """
    source = site / f"{path.name.partition('.')[0]}.py"
    return (
        path.suffix == ".pyc"
        and source.exists()
        and source.lstat().st_ctime_ns < path.stat().st_mtime_ns
    )
