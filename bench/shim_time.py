"""shim_time.py TASK FILE: run a task, and write to FILE the seconds that it spent in the shim.

The stack is sampled. The shim's time is that of its modules' bodies and of its functions, with
what they call in the standard library, but not with the bodies of other modules that they import.
"""

import signal
import sys
import time
from types import FrameType

SAMPLE_SECONDS = 0.0005
last = time.perf_counter()
spent = 0.0


def in_shim(frame: FrameType | None) -> bool:
    while frame:
        package, _, inner = frame.f_code.co_filename.partition("/site-packages/")[2].partition("/")
        if package or frame.f_code.co_name == "<module>":
            return package == "airflow" and not inner.startswith("providers/")
        frame = frame.f_back
    return False


def sample(_: int, frame: FrameType | None) -> None:
    global last, spent
    now = time.perf_counter()
    spent += (now - last) * in_shim(frame)
    last = now


signal.signal(signal.SIGALRM, sample)
signal.setitimer(signal.ITIMER_REAL, SAMPLE_SECONDS, SAMPLE_SECONDS)
with open(sys.argv[1]) as task:
    exec(compile(task.read(), sys.argv[1], "exec"))
signal.setitimer(signal.ITIMER_REAL, 0)
with open(sys.argv[2], "w") as figure:
    figure.write(str(spent))
