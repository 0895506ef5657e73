"""A cache that runs and threads share. What is in it is marked complete last."""

import contextlib
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from leoflow_compat.system.once import Once
from leoflow_compat.system.supervisor import Supervisor, make_reachable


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
        """The folder `name`, which `build` creates unless an earlier run finished doing so."""
        folder = self.root / name

        def ensure() -> None:
            marker = folder / ".complete"
            with self.file_lock(folder):
                if not marker.exists():
                    shutil.rmtree(folder, ignore_errors=True)
                    build(folder)
                    marker.touch()

        self._built.get(name, ensure)
        return folder
