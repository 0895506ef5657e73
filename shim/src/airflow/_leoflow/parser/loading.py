"""Runs a DAG file as Leoflow's runner imports it, and notes what it did."""

import contextlib
import os
import sys
from collections.abc import Iterator
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from airflow._leoflow.parser import source
from airflow._leoflow.refusal import dag_files, is_standard, is_users

_DELIVERED = ("AIRFLOW_VAR_", "AIRFLOW_CONN_")
# The modules that `os.getenv` and `os.environ.get` pass through.
_READERS = ("os", "collections.abc")


class Load(NamedTuple):
    module: ModuleType
    error: BaseException | None
    ran: list[source.Import]
    unset: list[str]  # The environment variables that it looked for in vain.
    notes: list[str]


def load(file: str, folders: list[str]) -> Load:
    """`folders` go first on the module path."""
    module = ModuleType(os.path.splitext(os.path.basename(file))[0])
    module.__file__ = file
    dag_files.add(file)
    sys.modules.setdefault(module.__name__, module)
    sys.path[:0] = folders
    error, process, notes = None, os.getpid(), _note_forks()
    with source.recording() as ran, _unset_variables() as unset:
        try:
            with open(file, "rb") as text:
                exec(compile(text.read(), file, "exec"), vars(module))
        except BaseException as raised:
            error = raised
    # A copy that the file forked must not write a second report.
    if os.getpid() != process:
        os._exit(0)
    return Load(module, error, ran, list(dict.fromkeys(unset)), notes)


def _note_forks() -> list[str]:
    notes: list[str] = []

    def note() -> None:
        if is_users(frame := sys._getframe(1)):
            at = f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}"
            notes.append(f"{at} forks while it loads. A copy that carries on runs the task too.")
            # The process may end with no report.
            os.write(2, f"{at} forked.\n".encode())

    os.register_at_fork(before=note)
    return notes


@contextlib.contextmanager
def _unset_variables() -> Iterator[list[str]]:
    names: list[str] = []
    kind: Any = type(os.environ)
    original = kind.__getitem__

    def get(environment: Any, name: Any) -> Any:
        try:
            return original(environment, name)
        except KeyError:
            frame: FrameType | None = sys._getframe(1)
            while frame and is_standard(frame) and frame.f_globals["__name__"] in _READERS:
                frame = frame.f_back
            if str(name).startswith(_DELIVERED) or (frame and is_users(frame)):
                names.append(str(name))
            raise

    kind.__getitem__ = get
    try:
        yield names
    finally:
        kind.__getitem__ = original
