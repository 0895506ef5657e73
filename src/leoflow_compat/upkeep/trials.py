"""The sets of pins that a bisect tries: each is resolved, installed and run once."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from packaging.version import Version

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.lanes import LOCKED
from leoflow_compat.errors import CompatError, InfrastructureError, UninstallableError
from leoflow_compat.packages.lockfile import SHIM, Lockfile, Pins, pinned, read_lockfile
from leoflow_compat.packages.resolver import Resolver
from leoflow_compat.results.result import Result
from leoflow_compat.results.status import GREEN
from leoflow_compat.run.stages import Stages
from leoflow_compat.system.storage import digest
from leoflow_compat.upkeep.search import Moves, describe, differing

_NAMED_MOVES = 3


def read_pins(path: Path, cell: Cell) -> Pins:
    """The packages of a result, or those of a file of name==version lines."""
    if path.suffix.lower() == ".json":
        found = Result.load(path)
        if found.provider != cell.provider:
            raise CompatError(f"{path} is a result of {found.provider}, not of {cell.provider}.")
        pins = dict(found.packages)
    else:
        pins = read_lockfile(path).pins
    pins.pop(SHIM, None)
    if not pins:
        raise CompatError(f"{path} names no packages.")
    return pins


class Trials:
    def __init__(
        self, stages: Stages, resolver: Resolver, cell: Cell, say: Callable[[str], None]
    ) -> None:
        self._resolver = resolver
        self._try_pins = partial(stages.try_pins, cell)
        # The floor lane's requirements would hold the provider still.
        self._cell = replace(cell, lane=LOCKED)
        self._say = say
        self._locks: dict[str, Lockfile] = {}
        self._verdicts: dict[str, bool | None] = {}
        self._unrequired: set[str] = set()
        self._green: Pins = {}
        self._red: Pins = {}
        self.runs = 0

    def for_lane(self, cell: Cell) -> Pins:
        return self._keep(self._resolver.for_cell(cell))

    def completed(self, given: Pins, rest: Pins) -> Pins:
        """A whole set with these pins, which takes what else the cell needs from `rest`."""
        whole = self._resolve(pinned(given), rest | given).pins
        found = self._resolve([], whole)
        if unrequired := given.keys() - found.pins.keys():
            self._unrequired |= unrequired
            found = self._resolve(sorted(unrequired), whole)
        return self._keep(found)

    def verify_ends(self, green: Pins, red: Pins) -> None:
        if green == red:
            raise CompatError("Both ends hold the same releases, so there is nothing to bisect.")
        self._green, self._red = green, red
        self._say(f"Packages that differ between the ends: {len(differing(green, red))}.")
        verdicts = self._run(green, "the good end"), self._run(red, "the bad end")
        if verdicts != (True, False):
            good, bad = ("green" if verdict else "red" for verdict in verdicts)
            raise CompatError(
                f"The good end is {good} and the bad end is {bad}. "
                "A bisect needs a green --good and a red --bad."
            )

    def resolve(self, start: Pins, moves: Moves) -> Pins | None:
        # A package that only others require comes and goes with them.
        taken = {
            name: pin
            for name, pin in moves.items()
            if pin and (name in start or name in self._unrequired)
        }
        kept = sorted(name for name in self._unrequired if moves.get(name, start.get(name)))
        preferred = self._red | start | taken
        with contextlib.suppress(UninstallableError):
            found = self._resolve(kept, preferred)
            if found.pins.items() <= preferred.items():
                return self._keep(found)
        # Left alone, uv would drag a package to its newest release, which may be past both ends.
        for bounds in (self._bounds(taken), []):
            with contextlib.suppress(UninstallableError):
                whole = self._resolve([*pinned(taken), *kept, *bounds], preferred).pins
                # Resolving again, with nothing forced, tells the user's packages from the tests'.
                return self._keep(self._resolve(kept, whole))
        self._say(f"Skipped {self._label(start | taken)}: it cannot be resolved.")
        return None

    def passes(self, pins: Pins) -> bool | None:
        if digest(pins) not in self._verdicts:
            try:
                self._run(pins, self._label(pins))
            except UninstallableError as error:
                self._verdicts[digest(pins)] = None
                self._say(f"Skipped {self._label(pins)}: {str(error).splitlines()[0]}")
        return self._verdicts[digest(pins)]

    def _run(self, pins: Pins, label: str) -> bool:
        found = self._try_pins(self._locks[digest(pins)])
        if found.status == "error" and found.cause:
            raise CompatError(found.cause.message)
        is_green = found.status in GREEN
        self._verdicts[digest(pins)] = is_green
        self.runs += 1
        self._say(f"Run {self.runs}: {'green' if is_green else 'red':<5}  {label}")
        return is_green

    def _label(self, pins: Pins) -> str:
        names = differing(self._green, pins)
        more = len(names[_NAMED_MOVES:])
        return describe(self._green, pins, names[-_NAMED_MOVES:]) + f" and {more} more" * bool(more)

    def _bounds(self, taken: Pins) -> list[str]:
        bounds = []
        for name in sorted(self._green.keys() & self._red.keys() - taken.keys()):
            ends = {self._green[name], self._red[name]}
            if len(ends) == 2 and "@" not in "".join(ends):
                low, high = sorted(map(Version, ends))
                bounds.append(f"{name}>={low.public},<={high.public}")
        return bounds

    def _resolve(self, also: list[str], preferred: Pins) -> Lockfile:
        # Asking the index can take longer than a run, and cannot improve on a set in which every
        # preference holds.
        with contextlib.suppress(InfrastructureError):
            found = self._resolver.resolve(self._cell, None, also, preferred, offline=True)
            if found.pins.items() <= preferred.items():
                return found
        return self._resolver.resolve(self._cell, None, also, preferred)

    def _keep(self, found: Lockfile) -> Pins:
        self._locks.setdefault(digest(found.pins), found)
        return found.pins
