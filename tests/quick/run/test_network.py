import socket
import subprocess
import sys

import pytest

from leoflow_compat.run import network

PROGRAM = """
import socket, sys
own = socket.create_server(("127.0.0.1", 0))
outer = ("127.0.0.1", int(sys.argv[1]))
print([socket.socket().connect_ex(address) == 0 for address in (own.getsockname(), outer)])
"""


def test_a_process_has_a_loopback_of_its_own():
    if not (prefix := network.loopback_only()):
        pytest.skip("this system allows no network namespace")
    with socket.create_server(("127.0.0.1", 0)) as outer:
        command = [*prefix, sys.executable, "-c", PROGRAM, str(outer.getsockname()[1])]
        assert subprocess.check_output(command, text=True) == "[True, False]\n"
