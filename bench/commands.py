"""Commands that should feel instant, against `nox --version`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench import timing
from bench.timing import BIN, REPOSITORY

COMMANDS = (
    "nox --version",
    "nox -l",
    "leoflow-compat --help",
    "leoflow-compat check --quick examples/postgres",
)


def measure(folder: Path, rounds: int) -> Iterator[str]:
    sides = [
        partial(timing.run, [BIN / name, *arguments], REPOSITORY)
        for name, *arguments in map(str.split, COMMANDS)
    ]
    base, *costs = timing.medians(sides, 5 * rounds)
    for command, cost in zip(COMMANDS[1:], costs, strict=True):
        yield timing.within(f"`{command}` / `nox --version`", base.seconds, cost.seconds, "s", 3)
