"""Sees and limits processes, on Linux and on a Mac."""

import contextlib
import resource
from pathlib import Path

import psutil


def processes_in(folder):
    """Those whose working folder is inside `folder`, with their names."""
    return {
        process.pid: process.info["name"]
        for process in psutil.process_iter(["cwd", "name"])
        if process.info["cwd"] and process.info["cwd"].startswith(str(Path(folder).resolve()))
    }


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextlib.contextmanager
def largest_file(size):
    """A write past `size` bytes is cut short, as on a full disk, here and in new children."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
