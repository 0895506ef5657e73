"""A cache that runs and threads share. What is in it is marked complete last."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from leoflow_compat.system.once import Once
from leoflow_compat.system.storage import write_atomically
from leoflow_compat.system.supervisor import Supervisor, make_reachable

_MARKER = ".complete"


class Cache:
    def __init__(self, root: Path, supervisor: Supervisor) -> None:
        self.root = root
        self._supervisor = supervisor
        self._built: Once[None] = Once()

    @contextlib.contextmanager
    def file_lock(self, path: Path) -> Iterator[None]:
        """Keep other runs and threads off `path`."""
        make_reachable(path.parent)
        lock = FileLock(path.with_name(f"{path.name}.lock"))
        while not lock.is_locked:
            self._supervisor.raise_if_stopping()
            with contextlib.suppress(Timeout):
                lock.acquire(timeout=0.5)
        try:
            yield
        finally:
            lock.release()

    def folder(self, name: str, build: Callable[[Path], object]) -> Path:
        """The folder `name`, which `build` creates unless all that it once created is there."""
        folder = self.root / name

        def ensure() -> None:
            with self.file_lock(folder):
                if not _is_whole(folder):
                    shutil.rmtree(folder, ignore_errors=True)
                    build(folder)
                    write_atomically(folder / _MARKER, "".join(_listing(folder)))

        self._built.get(name, ensure)
        return folder

    def has(self, name: str) -> bool:
        """Whether the folder was completed, whatever has become of its files since."""
        return (self.root / name / _MARKER).exists()


def _listing(folder: Path) -> Iterator[str]:
    """A line for each folder, and for each file with its size."""
    for parent, _, names in os.walk(folder):
        place = os.path.relpath(parent, folder)
        yield f"- {place}\n"
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                yield f"{os.stat(f'{parent}/{name}').st_size} {place}/{name}\n"


def _is_whole(folder: Path) -> bool:
    try:
        for line in (folder / _MARKER).read_text(encoding="utf-8").splitlines():
            size, _, path = line.partition(" ")
            if size not in (str(os.stat(f"{folder}/{path}").st_size), "-"):
                return False
    except (OSError, ValueError):
        return False
    return True
