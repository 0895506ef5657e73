"""Times whole processes, and words a comparison."""

import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from leoflow_compat.errors import CompatError
from leoflow_compat.system.supervisor import Command
from leoflow_compat.text import last_lines

REPOSITORY = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
# A child's peak memory starts from its parent's, so a small process starts the measured one.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
open(sys.argv[1], "w").write(f"{time.perf_counter() - started} {peak / 1e6}")
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def run(command: Command, cwd: Path, env: Mapping[str, str] | None = None) -> Cost:
    with tempfile.NamedTemporaryFile("r") as figures:
        done = subprocess.run(
            [sys.executable, "-IS", "-c", _LAUNCHER, figures.name, *command],
            cwd=cwd,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if done.returncode:
            raise CompatError(
                f"{' '.join(map(str, command))} failed:\n{last_lines(done.stdout, 40)}"
            )
        return Cost(*map(float, figures.read().split()))


def medians(sides: Sequence[Callable[[], Cost]], rounds: int) -> list[Cost]:
    """The sides take turns, so that a slow spell of the machine falls on all of them."""
    costs = [[side() for side in sides] for _ in range(rounds)]
    return [
        Cost(
            statistics.median(cost.seconds for cost in own),
            statistics.median(cost.megabytes for cost in own),
        )
        for own in zip(*costs, strict=True)
    ]


def smaller(measure: str, theirs: float, ours: float, unit: str, goal: float) -> str:
    ratio = theirs / ours
    return row(measure, theirs, ours, unit, f"{ratio:.1f}x", f"at least {goal}x", ratio >= goal)


def within(measure: str, theirs: float, ours: float, unit: str, goal: float) -> str:
    ratio = ours / theirs
    return row(measure, theirs, ours, unit, f"{ratio:.1f}x", f"at most {goal}x", ratio <= goal)


def row(
    measure: str, theirs: float, ours: float, unit: str, ratio: str, goal: str, met: bool
) -> str:
    figures = [f"{value:.3g} {unit}".strip() for value in (theirs, ours)]
    return f"| {' | '.join([measure, *figures, ratio, goal, 'yes' if met else 'NO'])} |"


def checkout(folder: Path) -> Path:
    """A copy of the project, so that nothing measured changes the real one."""
    outputs = {REPOSITORY / path for path in ("reports/results", "dist", "site")}
    junk = shutil.ignore_patterns(".*", "__pycache__")

    def ignored(parent: str, names: list[str]) -> set[str]:
        return junk(parent, names) | {name for name in names if Path(parent, name) in outputs}

    return Path(shutil.copytree(REPOSITORY, folder / "checkout", ignore=ignored))
