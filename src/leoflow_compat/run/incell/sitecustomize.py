"""Confines the Python sockets of a cell, and of its child processes, to the cell's own services.

This folder is on a cell's PYTHONPATH, so Python runs this file first. It guards against
accidents, and does not see C drivers such as libpq.
"""

import json
import os
import socket
import sys
from typing import Any

_LOCAL = {"127.0.0.1", "::1", "localhost"}
_WHY = "a cell may reach only its own services"
refusals = 0


def _confine(services: set[Any]) -> None:
    names = {None, "", *_LOCAL, *(host for host, _ in services)}
    allowed = {
        _normal(found[4])
        for host, port in services
        for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    } | services
    names |= {host for host, _ in allowed}
    original_bind = socket.socket.bind

    def bind(self: socket.socket, address: Any) -> None:
        original_bind(self, address)
        allowed.add(_normal(self.getsockname()))

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        global refusals
        if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
            if arguments[1] is not None and _normal(arguments[1]) not in allowed:
                refusals += 1
                raise PermissionError(f"Refused {arguments[1]!r}: {_WHY}.")
        elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
            host = os.fsdecode(arguments[0]) if arguments[0] else None
            if host not in names:
                refusals += 1
                raise socket.gaierror(socket.EAI_NONAME, f"Refused to look up {host}: {_WHY}.")

    socket.socket.bind = bind  # type: ignore[method-assign, assignment]
    sys.addaudithook(audit)


def _normal(address: Any) -> Any:
    if not isinstance(address, tuple):
        return address
    return "127.0.0.1" if address[0] in _LOCAL else address[0], address[1]


if "LEOFLOW_ADDRESSES" in os.environ:
    _confine({tuple(address) for address in json.loads(os.environ["LEOFLOW_ADDRESSES"])})
