"""Records which of the provider's classes each test put to work.

A hook works when a public method of an instance returns, and an operator or a sensor when one that
runs its task does. A static helper, a property and whatever a constructor calls are not work.
"""

import json
import os
from typing import Any

import leoflow_classes
from leoflow_events import append
from leoflow_sockets import Connections

_TASK_METHODS = {"execute", "aexecute", "poke", "choose_branch"}
_SETTINGS = json.loads(os.environ.get("LEOFLOW_CLASSES", "null"))
_PORTS = {port for _, port in json.loads(os.environ.get("LEOFLOW_ADDRESSES", "[]"))}


def is_provider_module(name: str) -> bool:
    in_package = name.startswith(tuple(_SETTINGS["packages"]))
    return in_package and any(part in _SETTINGS["folders"] for part in name.split("."))


def write(classes: list[leoflow_classes.Description], test: str | None = None) -> None:
    if classes and _SETTINGS:
        append(_SETTINGS["log"], {"test": test, "classes": classes})


class Work:
    """That of one test, with the fixtures that are set up for it."""

    def __init__(self, connections: Connections) -> None:
        self.constructors: list[None] = []
        self._connections = connections
        self._returned: set[tuple[type, str]] = set()
        self._connected: set[type] = set()
        # For each class that has not connected yet, the count when it was first called.
        self._waiting: dict[type, int] = {}

    def begin(self, cls: type) -> None:
        if cls not in self._connected and cls not in self._waiting:
            self._waiting[cls] = self._connections.count()

    def end(self, cls: type, method: str, *, has_returned: bool) -> None:
        if has_returned:
            self._returned.add((cls, method))
        self._look_for_connections()

    def classes(self) -> list[leoflow_classes.Description]:
        self._look_for_connections()
        found = {}
        for cls, method in list(self._returned):
            # A test's own subclass stands for the provider's class that it extends.
            own = next((base for base in cls.__mro__ if is_provider_module(base.__module__)), None)
            described = own and leoflow_classes.describe(own)
            if described and (described["kind"] == "hook" or method in _TASK_METHODS):
                found[cls] = described | {"connected": cls in self._connected}
        return list(found.values())

    def _look_for_connections(self) -> None:
        if waiting := self._waiting.copy():
            count = self._connections.count()
            for cls in (cls for cls, before in waiting.items() if count > before):
                self._connected.add(cls)
                self._waiting.pop(cls, None)


class Recorder:
    def __init__(self) -> None:
        import leoflow_probes

        self._connections = Connections(_PORTS)
        self._work = Work(self._connections)
        leoflow_probes.install(is_provider_module, self._probe)

    def start_test(self) -> None:
        self._work = Work(self._connections)

    def finish_test(self, name: str) -> None:
        write(self._work.classes(), name)

    def _probe(self, instance: object, method: str) -> "_Call":
        return _Call(self._work, type(instance), method)


class _Call:
    __slots__ = ("_class", "_counts", "_method", "_work")

    def __init__(self, work: Work, cls: type, method: str) -> None:
        self._work, self._class, self._method = work, cls, method
        self._counts = method != "__init__" and not work.constructors

    def __enter__(self) -> None:
        if self._counts:
            self._work.begin(self._class)
        elif self._method == "__init__":
            self._work.constructors.append(None)

    def __exit__(self, error: object, *_: Any) -> None:
        if self._counts:
            self._work.end(self._class, self._method, has_returned=error is None)
        elif self._method == "__init__":
            self._work.constructors.pop()


recorder = Recorder() if _SETTINGS and _SETTINGS["has_tests"] else None
"""Importing this module starts it, in the cell's first process and in each of xdist's workers."""
