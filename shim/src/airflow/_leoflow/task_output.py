"""The files that the task's stdout and stderr led to when it imported `airflow`.

Whatever it points them at later holds its data, which is not masked.
"""

import os
import sys

_CHILD_EVENTS = frozenset(
    {"os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen"}
)
# These start a process without an audit event, and are imported just before they do.
_CHILD_MODULES = ("multiprocessing.popen_forkserver", "multiprocessing.popen_spawn_posix")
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
    remember()
    if any(name.startswith(_SECRET_SOURCES) for name in os.environ):
        sys.addaudithook(_filter_before_a_child)


def _filter_before_a_child(event: str, arguments: tuple[object, ...]) -> None:
    """A child keeps the descriptors that it starts with, and may be handed a secret later."""
    if event in _CHILD_EVENTS or (event == "import" and arguments[0] in _CHILD_MODULES):
        from airflow._leoflow.masking import filters

        filters.start_before_a_child()
