"""Stops a run's processes and removes its folder when the harness ends, however it ends.

It runs as a script in a session of its own. Each line of standard input is a process group and
the signal that stops it, or 0 to forget it. The kernel closes that pipe even on SIGKILL.
"""

import os
import sys
import time

GRACE_SECONDS = 3


def signal_group(group: int, number: int) -> bool:
    """Whether the group still had a member."""
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def main(folder: str) -> None:
    import shutil
    import signal

    signals = {int(group): int(number) for group, number in map(str.split, sys.stdin)}
    alive = [group for group, number in signals.items() if number and signal_group(group, number)]
    deadline = time.monotonic() + GRACE_SECONDS
    while alive and time.monotonic() < deadline:
        time.sleep(0.02)
        alive = [group for group in alive if signal_group(group, 0)]
    for group in alive:
        signal_group(group, signal.SIGKILL)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
