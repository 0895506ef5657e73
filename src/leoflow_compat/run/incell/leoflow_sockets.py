"""Counts the connections that this process opens to the cell's services."""

import contextlib
import sys

# Bound now, as a test may mock them.
from _socket import getdefaulttimeout, socket
from os import fstat, listdir
from stat import S_ISSOCK
from typing import Any


class Connections:
    def __init__(self, ports: set[int]) -> None:
        self._ports = ports
        self._by_python = 0
        self._seen_open: set[Any] = set()
        if ports:
            sys.addaudithook(self._audit)

    def count(self) -> int:
        """It grows with each new one. A C driver's is seen only if it is open at such a call."""
        # With a default timeout, making a socket object would stop its descriptor from blocking.
        if self._ports and getdefaulttimeout() is None:
            for descriptor in map(int, listdir("/dev/fd")):
                with contextlib.suppress(OSError):
                    self._look_at(descriptor)
        return self._by_python + len(self._seen_open)

    def _look_at(self, descriptor: int) -> None:
        if S_ISSOCK(fstat(descriptor).st_mode):
            borrowed = socket(fileno=descriptor)
            try:
                if self._is_service(borrowed.getpeername()):
                    self._seen_open.add(borrowed.getsockname())
            finally:
                borrowed.detach()

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("socket.connect", "socket.sendto") and self._is_service(arguments[1]):
            self._by_python += 1

    def _is_service(self, address: object) -> bool:
        return isinstance(address, tuple) and address[1] in self._ports
