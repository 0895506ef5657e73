"""What masking costs: tasks that have read secrets against the same tasks with none."""

import base64
import json
import random
import string
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from bench import timing

READ = """
import os, sys
from airflow.sdk import BaseHook

for name in os.environ["CONNECTIONS"].split():
    BaseHook.get_connection(name)
"""
PRINTS = """
for number in range(1_000_000):
    print("loaded row", number)
"""
LOG_LINES = """
log = BaseHook().log
for number in range(100_000):
    log.info("loaded %s", {"row": number, "table": "orders", "status": "done"})
"""
ONE_WRITE = """
line = "GET https://api.example.test/v1/orders?since=2026-01-02T03%3A04%3A05&q=a%20b 200\\n"
sys.stdout.write(line * (200_000_000 // len(line)))
"""
# No secret can be ruled out by its letters here, which is the filter's slowest case.
RANDOM_WRITE = """
import base64, random
text = base64.encodebytes(random.Random(1).randbytes(150_000)).decode() + "50%\\n"
sys.stdout.write(text * (200_000_000 // len(text)))
"""
ONE_LINE = 'print("done")'
WORKLOADS = {
    "A million prints": PRINTS,
    "100,000 log lines": LOG_LINES,
    "A 200 MB write of base64": RANDOM_WRITE,
    "A 200 MB write of URLs": ONE_WRITE,
}
# The time ends when the task has exited and its output has ended, which a filter can delay.
_READER = """
import os, subprocess, sys
task = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE)
while os.read(task.stdout.fileno(), 1 << 16):
    pass
sys.exit(task.wait())
"""
# A filter is nobody's child, so its memory is measured in a run of its own.
_FILTER = """
import sys
from airflow._leoflow.masking.filter_process.stream import MaskedStream
from airflow._leoflow.masking.forms import forms_of

stream = MaskedStream()
for secret in sys.argv[2:]:
    for form in forms_of(secret):
        stream.add(form)
for _ in range(int(sys.argv[1]) * 4):
    stream.feed(b"https://api.example.test/?q=a%20b&n=1000" * 6250)
"""


def measure(folder: Path, rounds: int) -> Iterator[str]:
    rng = random.Random(0)
    passwords = [
        "".join(rng.choices(string.ascii_letters + string.digits, k=16)) for _ in range(100)
    ]
    # A 4096-bit RSA key takes this many bytes.
    body = base64.encodebytes(rng.randbytes(2350)).decode()
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{body}-----END RSA PRIVATE KEY-----\n"
    logins = [{"login": "app", "password": password} for password in passwords]
    none, one, many = (
        _environment(folder, connections)
        for connections in (
            [{"host": "db"}],
            logins[:1],
            [*logins, {"extra": {"private_key": key}}],
        )
    )

    def compare(code: str, environments: list[dict[str, str]], rounds: int) -> list[timing.Cost]:
        command = [sys.executable, "-IS", "-c", _READER, sys.executable, "-c", code]
        return timing.medians(
            [partial(timing.run, command, folder, e) for e in environments], rounds
        )

    subprocess.run([sys.executable, "-c", READ], env=many, capture_output=True, check=True)
    for name, code in WORKLOADS.items():
        plain, *masked = compare(READ + code, [none, one, many], rounds)
        for label, cost, goal in zip(
            ("one secret", "100 and a key"), masked, (1.5, 3), strict=True
        ):
            yield timing.within(f"{name}, {label} / none", plain.seconds, cost.seconds, "s", goal)
    name = "A 200 MB write, the task's peak memory, 100 and a key / none"
    yield timing.within(name, plain.megabytes, masked[1].megabytes, "MB", 1.1)
    small, large = (
        timing.run([sys.executable, "-c", _FILTER, size, *passwords, key], folder, none).megabytes
        for size in ("20", "200")
    )
    yield timing.within("Filtering one line, peak memory, 200 MB / 20 MB", small, large, "MB", 1.1)

    unread = none | {"CONNECTIONS": ""}
    before, after = (1000 * c.seconds for c in compare(READ + ONE_LINE, [unread, one], 15 * rounds))
    added = f"+{after - before:.1f} ms"
    name = "A task that reads a connection / none"
    yield timing.row(name, before, after, "ms", added, "at most +10 ms", after - before <= 10)


def _environment(folder: Path, connections: Sequence[object]) -> dict[str, str]:
    variables = {f"AIRFLOW_CONN_C{n}": json.dumps(fields) for n, fields in enumerate(connections)}
    return variables | {
        "CONNECTIONS": " ".join(f"c{number}" for number in range(len(connections))),
        "PYTHONPATH": str(timing.REPOSITORY / "shim" / "src"),
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
    }
