"""The files that the task's stdout and stderr led to when it imported `airflow`.

Whatever it points them at later holds its data, which is not masked.
"""

import functools
import os
import sys
from collections.abc import Callable

# What starts a process, besides a fork. An audit hook would see these, but slows every `id()`.
_SPAWNERS = {
    "os": ("posix_spawn", "posix_spawnp", "system"),
    "_posixsubprocess": ("fork_exec",),
    "subprocess": ("_fork_exec",),
}
_SECRET_SOURCES = ("AIRFLOW_CONN_", "AIRFLOW_VAR_", "AIRFLOW__SECRETS__BACKEND")

File = tuple[int, int]

files: set[File] = set()


def file_of(descriptor: int) -> File | None:
    """Identify the file, pipe or terminal behind a descriptor, unless that is closed."""
    try:
        status = os.fstat(descriptor)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def remember() -> None:
    """Take what descriptors 1 and 2 lead to now for the task's output."""
    files.clear()
    files.update(filter(None, map(file_of, (1, 2))))


def watch() -> None:
    """Note the output. If the task was given secrets, filter it before any child inherits it."""
    remember()
    if not any(name.startswith(_SECRET_SOURCES) for name in os.environ):
        return
    import _posixsubprocess  # noqa: F401

    os.register_at_fork(before=_start_filters)
    for module_name, names in _SPAWNERS.items():
        module = sys.modules.get(module_name)
        for name in names:
            if hasattr(module, name):
                setattr(module, name, _after_starting_filters(getattr(module, name)))


def _after_starting_filters(spawn: Callable[..., int]) -> Callable[..., int]:
    @functools.wraps(spawn)
    def wrapper(*args: object, **kwargs: object) -> int:
        _start_filters()
        return spawn(*args, **kwargs)

    return wrapper


def _start_filters() -> None:
    """A child keeps the descriptors that it starts with, and may be handed a secret later."""
    from airflow._leoflow.masking import filters

    filters.start_before_a_child()
