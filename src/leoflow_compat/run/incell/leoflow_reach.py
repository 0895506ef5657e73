"""Records which of the shim's files a process loads or looks for, a line each.

A .pth file starts it, so it runs in every interpreter of the venv, whatever its environment.
"""

import os
import sys
from importlib import machinery

# Bound now, as a test may mock them.
from os import close, fsdecode, write
from os import open as open_descriptor
from os.path import isdir, normpath
from types import ModuleType

# For each way to start a program, where its arguments and its environment are in the event.
_STARTS = {"subprocess.Popen": (1, 3), "os.posix_spawn": (1, 2), "os.exec": (1, 2)}
_LISTINGS = ("os.listdir", "os.scandir")
_EVENTS = frozenset({"open", "exec", *_LISTINGS, *_STARTS})
_is_recording = False


def record(site: str, log: str) -> None:
    global _is_recording
    # Python reads a venv's .pth files twice.
    if not _is_recording:
        _is_recording = True
        recorder = _Recorder(site, log)
        sys.path_hooks.insert(0, recorder.finder_for)
        sys.addaudithook(recorder.audit)


class _Recorder:
    def __init__(self, site: str, log: str) -> None:
        self._site = site
        self._log = log
        self._noted: set[str] = set()

    def finder_for(self, folder: str) -> machinery.FileFinder:
        """Python's own finder, which also notes each module that it is asked for."""
        if not self._in_shim(folder) or not isdir(folder):
            raise ImportError(folder)
        note = self._note

        class Finder(machinery.FileFinder):
            def find_spec(
                self, fullname: str, target: ModuleType | None = None
            ) -> machinery.ModuleSpec | None:
                note(f"{folder}/{fullname.rpartition('.')[2]}")
                return super().find_spec(fullname, target)

        return Finder(
            folder,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )

    def audit(self, event: str, arguments: tuple[object, ...]) -> None:
        if event not in _EVENTS:
            return
        if event == "open":
            self._note(arguments[0])
        elif event == "exec":
            # With its bytecode cached, a module's own file is never opened.
            self._note(getattr(arguments[0], "co_filename", None))
        elif event in _LISTINGS:
            # Python's finder lists a folder only to look one name up in it.
            if not sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
                self._note(arguments[0], "/")
        else:
            command, environment = (arguments[place] for place in _STARTS[event])
            self._note_child(command, environment)

    def _note_child(self, command: object, environment: object) -> None:
        """A child with -S records nothing, so all counts that it is given a path to.

        The shim's output filter is such a child.
        """
        words = list(command) if isinstance(command, (list, tuple)) else [command]
        variables = environment if isinstance(environment, dict) else os.environ
        for word in (*words, *fsdecode(variables.get("PYTHONPATH", "")).split(os.pathsep)):
            if found := self._in_shim(word):
                self._note(word, "/" if isdir(f"{self._site}/{found}") else "")
            if any(rest[:1] != "/" for rest in str(word).split(self._site)[1:]):
                self._write("/")

    def _in_shim(self, path: object) -> str | None:
        """The path from site-packages, if it is the shim's."""
        if not isinstance(path, (str, bytes, os.PathLike)):
            return None
        text = fsdecode(path)
        if not text.startswith(f"{self._site}/airflow"):
            return None
        parts = normpath(text)[len(self._site) + 1 :].split("/")
        is_others = parts[0] != "airflow" or parts[1:2] == ["providers"] or "__pycache__" in parts
        return None if is_others else "/".join(parts)

    def _note(self, path: object, suffix: str = "") -> None:
        if found := self._in_shim(path):
            self._write(found.removesuffix("/__init__.py").removesuffix(".py") + suffix)

    def _write(self, line: str) -> None:
        if line not in self._noted:
            self._noted.add(line)
            descriptor = open_descriptor(self._log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
            write(descriptor, f"{line}\n".encode(errors="replace"))
            close(descriptor)
