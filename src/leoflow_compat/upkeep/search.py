"""Finds the release that separates a green set of pins from a red one. It does no I/O."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from leoflow_compat.packages.lockfile import Pins

Moves = Mapping[str, str | None]
"""Versions to take; None takes a package out."""


@dataclass(frozen=True)
class Culprit:
    package: str
    good: Pins
    bad: Pins
    """The closest green and red sets that were found."""
    untried: list[str]
    """Releases between the two that could not be tried, any of which may be the first bad one."""


@dataclass(frozen=True)
class Search:
    resolve: Callable[[Pins, Moves], Pins | None]
    """A whole set that makes the moves and otherwise stays near the given one, if there is any."""
    passes: Callable[[Pins], bool | None]
    """None for a set that cannot be installed. It may be asked about one set again."""
    releases: Callable[[str, str, str], list[str]]
    """A package's releases strictly between two, in order from the first."""

    def between(self, good: Pins, bad: Pins) -> Culprit:
        """A move can drag other packages along, so each round tries those without the suspect.

        It ends when a round finds a step that is already known to be as small as it can be.
        """
        suspects: list[str] = []
        settled: dict[tuple[str, str | None, str | None], list[str]] = {}
        while True:
            name, good, bad = self._package(good, bad, suspects)
            if (step := (name, good.get(name), bad.get(name))) in settled:
                return Culprit(name, good, bad, settled[step])
            good, bad, untried = self._release(name, good, bad)
            settled[name, good.get(name), bad.get(name)] = untried
            suspects.append(name)

    def _package(self, good: Pins, bad: Pins, suspects: list[str]) -> tuple[str, Pins, Pins]:
        rank = {name: number for number, name in enumerate(suspects)}
        names = sorted(differing(good, bad), key=lambda name: rank.get(name, -1))
        steps = [{name: bad.get(name) for name in names[:count]} for count in range(1, len(names))]
        _, high, good, bad = self._halve(good, bad, steps)
        changed = differing(good, bad)
        moved = [name for name in names[: high + 1] if name in changed]
        return (moved or changed)[-1], good, bad

    def _release(self, name: str, good: Pins, bad: Pins) -> tuple[Pins, Pins, list[str]]:
        ends = good.get(name), bad.get(name)
        if not (ends[0] and ends[1]) or "@" in ends[0] + ends[1]:
            return good, bad, []
        versions = self.releases(name, ends[0], ends[1])
        low, high, good, bad = self._halve(good, bad, [{name: each} for each in versions])
        return good, bad, versions[low + 1 : high]

    def _halve(self, good: Pins, bad: Pins, steps: Sequence[Moves]) -> tuple[int, int, Pins, Pins]:
        """Of steps that lead from `good` to `bad`: the last green, the first red, their sets."""
        start, low, high = good, -1, len(steps)
        left = list(range(len(steps)))
        while left:
            middle = left.pop(len(left) // 2)
            pins = self.resolve(start, steps[middle])
            if pins is None or (is_green := self.passes(pins)) is None:
                continue
            if is_green:
                low, good = middle, pins
            else:
                high, bad = middle, pins
            left = [number for number in left if low < number < high]
        return low, high, good, bad


def differing(one: Pins, other: Pins) -> list[str]:
    return sorted(name for name in {*one, *other} if one.get(name) != other.get(name))


def describe(before: Pins, after: Pins, names: Sequence[str] | None = None) -> str:
    def change(name: str) -> str:
        if name not in before:
            return f"{name} {after[name]} (added)"
        return f"{name} {before[name]} " + (f"-> {after[name]}" if name in after else "(removed)")

    return ", ".join(map(change, differing(before, after) if names is None else names))
