"""Starts a process where loopback is the only network, which holds C drivers such as gRPC too."""

import subprocess
import sys
from functools import cache

from leoflow_compat.run.environment import IN_CELL

_PREFIX = (
    *("unshare", "--net", "--map-current-user", "--keep-caps"),
    *(sys.executable, "-I", "-S", str(IN_CELL / "leoflow_loopback.py")),
)


@cache
def loopback_only() -> tuple[str, ...]:
    """What goes before the command. It is empty where the system allows no such namespace."""
    try:
        subprocess.run([*_PREFIX, sys.executable, "-V"], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return ()
    return _PREFIX
