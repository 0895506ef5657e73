"""Brings up loopback, which is down in a new network namespace, and then runs the command.

usage: python leoflow_loopback.py PROGRAM [ARGUMENT ...]
"""

import fcntl
import os
import socket
import struct
import sys

# From netdevice(7).
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1

with socket.socket() as handle:
    fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
os.execv(sys.argv[1], sys.argv[1:])
