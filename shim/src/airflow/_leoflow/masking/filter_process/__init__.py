"""The process that masks the task's output.

It is loaded without `airflow`, so its imports are relative. A short task waits for it to start,
so it imports only what is built into Python until the output calls for more.
"""

import posix

# A filter has four descriptors in a row: its source, destination, messages and replies.
FIRST_DESCRIPTOR = 3
DESCRIPTORS = 4


def open_descriptors() -> list[int]:
    """Return every open descriptor, among a few that are not."""
    try:
        return sorted(map(int, posix.listdir("/dev/fd")))
    except OSError:
        return list(range(1024))
