"""Removes the bytecode files that a full disk has cut short.

Python ignores a short write of such a file, and then fails on it at every import. Only the
interpreter that wrote a file can read it, so this module is also a script for that one to run.
"""

import contextlib
import marshal
import os
import subprocess
import sys
import time
from pathlib import Path

_HEADER_BYTES = 16
# Covers a file system that keeps whole seconds.
_CLOCK_SECONDS = 2


def remove(python: Path | str, folder: Path, *, since: float) -> bool:
    """Whether a process that started at `since` may have met such a file, which is now gone."""
    subprocess.run([python, "-I", "-S", "-B", __file__, folder], capture_output=True)
    # Another run may have been the one to remove it.
    return _time_of(folder / ".removed") >= since


def _time_of(marker: Path) -> float:
    try:
        return marker.stat().st_mtime
    except OSError:
        return 0


def _mark(marker: Path, when: float) -> None:
    marker.touch()
    os.utime(marker, (when, when))


def _main(folder: Path) -> None:
    tag = sys.implementation.cache_tag
    checked, started = folder / f".checked-{tag}", time.time()
    last_check = _time_of(checked) - _CLOCK_SECONDS
    for parent, _, names in os.walk(folder):
        for path in (f"{parent}/{name}" for name in names if name.endswith(f".{tag}.pyc")):
            with contextlib.suppress(FileNotFoundError):
                if os.stat(path).st_ctime > last_check and not _is_whole(path):
                    # Marked first, so that a run which finds the file gone also finds the mark.
                    _mark(folder / ".removed", time.time())
                    os.unlink(path)
    _mark(checked, started)


def _is_whole(path: str) -> bool:
    try:
        marshal.loads(Path(path).read_bytes()[_HEADER_BYTES:])
    except (EOFError, TypeError, ValueError):
        return False
    return True


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
