"""Finds the descriptors that lead to the task's output, and points them elsewhere."""

import fcntl
import os
import sys

from airflow._leoflow import task_output
from airflow._leoflow.masking.filter_process import open_descriptors
from airflow._leoflow.task_output import File, file_of


def by_output() -> list[list[int]]:
    """Group them by their file. After `2>&1` there is one group, which keeps the lines in order."""
    saved = _saved_by_pytest()
    stdin = saved.get(0, 0)
    standard = {saved.get(1, 1), saved.get(2, 2)}
    files = set(map(file_of, standard)) if saved else set(task_output.files)
    null = os.stat(os.devnull)
    files -= {None, (null.st_dev, null.st_ino)}
    groups: dict[File | None, list[int]] = {}
    for descriptor in open_descriptors():
        if (file := file_of(descriptor)) in files:
            mode = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE
            # A terminal is also the input, and a copy of stdin looks like one of stdout.
            may_be_input = file == file_of(stdin) and descriptor not in standard
            if mode == os.O_WRONLY or (mode == os.O_RDWR and not may_be_input):
                groups.setdefault(file, []).append(descriptor)
    return list(groups.values())


def redirect(descriptors: list[int], target: int) -> None:
    for descriptor in descriptors:
        os.dup2(target, descriptor, inheritable=os.get_inheritable(descriptor))
    # Python remembers that a file could seek, and asks for its position on a change of encoding.
    for stream in (sys.__stdout__, sys.__stderr__, sys.stdout, sys.stderr):
        try:
            raw = getattr(stream.buffer, "raw", stream.buffer)  # type: ignore[union-attr]
            if raw.fileno() in descriptors and raw.seekable():
                vars(raw)["tell"] = lambda: 0
        except (AttributeError, OSError, TypeError, ValueError):
            continue  # It is closed, or is no file.


def _saved_by_pytest() -> dict[int, int]:
    """Return where pytest keeps each standard descriptor that it has replaced with a capture.

    A test reads its capture back at once, so that is left alone. The report is the output.
    """
    base = getattr(sys.modules.get("_pytest.capture"), "FDCaptureBase", None)
    if base is None:
        return {}
    import gc

    captures = [
        capture
        for capture in gc.get_referrers(*base.__subclasses__())
        if issubclass(type(capture), base) and not capture.tmpfile.closed
    ]
    temporary = {file_of(capture.tmpfile.fileno()) for capture in captures if capture.targetfd}
    return {
        capture.targetfd: capture.targetfd_save
        for capture in captures
        if file_of(capture.targetfd_save) not in temporary
    }
