"""A cell's pins: read from locks/ for the locked lane, resolved for the others."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timezone
from functools import partial

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.grid import PROVIDER_PREFIX
from leoflow_compat.config.lanes import SWEEP, PinSource
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError, UninstallableError
from leoflow_compat.packages import sdist
from leoflow_compat.packages.author_pins import author_pins
from leoflow_compat.packages.index import resolve
from leoflow_compat.packages.index_visits import IndexVisits
from leoflow_compat.packages.lockfile import (
    SHIM,
    Lockfile,
    Pins,
    from_file,
    pinned,
    read_lockfile,
)
from leoflow_compat.packages.wheel import Wheels
from leoflow_compat.system.cache import Cache
from leoflow_compat.system.storage import digest, holds, write_atomically
from leoflow_compat.system.uv import Uv


def committed_lockfile(project: Project, cell: Cell) -> Lockfile:
    path = project.source(cell.lockfile)
    if not path.exists():
        raise CompatError(f"{path} is missing. {_relock(cell)}")
    return read_lockfile(path)


def _relock(cell: Cell) -> str:
    return f"Run `nox -s lock -- {cell.provider}` or `leoflow-compat lock {cell.provider}`."


class Resolver:
    def __init__(self, project: Project, uv: Uv, cache: Cache, wheels: Wheels) -> None:
        self._project = project
        self._matrix = project.matrix
        self._uv = uv
        self._cache = cache
        self._wheels = wheels

    def for_cell(self, cell: Cell) -> Lockfile:
        match cell.lane.pins:
            case PinSource.LOCKFILE:
                return self._current(cell)
            case PinSource.OWN_TESTS:
                alone = self.for_cell(replace(cell.whole, lane=SWEEP))
                also = self._test_requirements(cell, alone)
                return self._remembered(
                    [cell.whole.name, self._source(cell), *also],
                    lambda: self._with_own_tests(cell, also, alone),
                )
            case PinSource.FLOOR:
                return self._remembered([cell.name, self._source(cell)], lambda: self.dated(cell))
            case PinSource.RELEASE_DATE:
                with contextlib.suppress(UninstallableError):
                    return self._as_of_release(cell)
                return self.resolve(cell, until=None)
            case PinSource.NEWEST:
                return self.resolve(cell, until=None)

    def resolve(
        self,
        cell: Cell,
        until: datetime | None,
        also: Sequence[str] = (),
        preferred: Pins | None = None,
        *,
        offline: bool = False,
    ) -> Lockfile:
        """The newest releases up to `until` for the shim, the cell's provider and `also`."""
        shim = from_file(SHIM, self._wheels.get(cell.airflow))
        wanted = [shim, *cell.requirements(self._matrix), *also]
        lock = self._resolve(cell, wanted, f"resolve {cell.name}", until, preferred or {}, offline)
        del lock.user[SHIM]
        return lock

    def dated(
        self, cell: Cell, also: Sequence[str] = (), preferred: Pins | None = None
    ) -> Lockfile:
        """As of the minor's release, or of `_first_date` for a provider that is younger."""
        try:
            return self.resolve(cell, cell.airflow.released, also, preferred)
        except UninstallableError:
            if (until := self._first_date(cell)) == cell.airflow.released:
                raise
        return self.resolve(cell, until, also, preferred)

    def for_reference(self, cell: Cell, lock: Lockfile) -> Lockfile:
        """Real Airflow with the same providers, and the same other releases where it allows."""
        wanted = [f"{SHIM}=={cell.airflow.version}", *self._providers(cell, lock)]
        wanted += cell.requirements(self._matrix)
        if cell.lane.pins is PinSource.OWN_TESTS and lock.pins:
            asked = self._test_requirements(cell, lock)
            wanted += [r for r in asked if canonicalize_name(Requirement(r).name) in lock.pins]
        doing = f"resolve real Airflow for {cell.name}"

        def resolve_it() -> Lockfile:
            # Airflow is best run with the libraries of its day, but the lock may hold newer ones.
            try:
                dated = self._resolve(cell, wanted, doing, cell.airflow.released, lock.pins)
            except UninstallableError:
                return self._resolve(cell, wanted, doing, None, lock.pins)
            if not dated.unlike(lock):
                return dated
            return self._resolve(cell, wanted, doing, None, dated.pins | lock.pins)

        key = ["airflow", self._source(cell), lock.digest]
        return resolve_it() if lock.has_files else self._remembered(key, resolve_it)

    def _with_own_tests(self, cell: Cell, wanted: list[str], alone: Lockfile) -> Lockfile:
        """A provider may have outgrown one that its tests use. Those tests then fail on both."""
        own = cell.distribution(self._matrix)
        others = [each for each in wanted if each.startswith(PROVIDER_PREFIX) and own not in each]
        try:
            return self.dated(cell, wanted, alone.pins)
        except UninstallableError as error:
            # The one that the error names is the likeliest.
            said = str(error)
            others.sort(key=lambda each: each.removeprefix(PROVIDER_PREFIX) not in said)
            for other in others:
                with contextlib.suppress(UninstallableError):
                    return self.dated(cell, [each for each in wanted if each != other], alone.pins)
            raise

    def _test_requirements(self, cell: Cell, lock: Lockfile) -> list[str]:
        own = cell.distribution(self._matrix)
        source = sdist.fetch(self._uv, self._cache, own, lock.pins[own])
        return [*pinned({own: lock.pins[own]}), *source.test_requirements(self._matrix)]

    def _as_of_release(self, cell: Cell) -> Lockfile:
        key = [cell.name, self._source(cell)]
        return self._remembered(key, lambda: self.resolve(cell, cell.airflow.released))

    def _first_date(self, cell: Cell) -> datetime | None:
        """The first minor's date, from the cell's own on, by which its provider had a release."""
        provider = cell.requirements(self._matrix)[:1]
        doing = f"find the first release for {cell.name}"
        for date in sorted(release.released for release in self._matrix.airflow):
            if date >= cell.airflow.released:
                with contextlib.suppress(UninstallableError):
                    resolve(self._uv, provider, doing=doing, until=date, dependencies=False)
                    return date
        return None

    def _providers(self, cell: Cell, lock: Lockfile) -> list[str]:
        own = cell.distribution(self._matrix)
        names = [name for name in lock.pins if name == own or name.startswith(PROVIDER_PREFIX)]
        return pinned({name: lock.pins[name] for name in names})

    def _current(self, cell: Cell) -> Lockfile:
        lock = committed_lockfile(self._project, cell)
        if lock.source != self._source(cell):
            raise CompatError(
                f"{cell.lockfile} was resolved for other requirements than "
                f"matrix.toml and the shim now have. {_relock(cell)}"
            )
        return lock

    def _remembered(self, key: list[str], resolve_it: Callable[[], Lockfile]) -> Lockfile:
        """What pins or a past date decide is resolved once, so a warm run needs no index."""
        name = digest(key, self._uv.python.version)
        path = self._project.cache / "locks" / f"{name}.txt"
        with contextlib.suppress(CompatError):
            if holds(path, (lock := read_lockfile(path)).render()):
                return lock
        lock = resolve_it()
        write_atomically(path, lock.render())
        return lock

    def _resolve(
        self,
        cell: Cell,
        wanted: list[str],
        doing: str,
        until: datetime | None,
        preferred: Pins,
        offline: bool = False,
    ) -> Lockfile:
        pins = partial(
            resolve, self._uv, doing=doing, until=until, preferred=preferred, offline=offline
        )
        if cell.package:
            visits = IndexVisits(self._project.root)
            user, both = author_pins(
                self._uv, visits, cell.package, wanted, doing, until, preferred
            )
        else:
            user = both = pins(wanted)
            if test_packages := cell.test_packages(self._matrix):
                both = pins([*pinned(user), *test_packages])
        tests = {name: pin for name, pin in both.items() if name not in user}
        return Lockfile(user, tests, self._source(cell))

    def _source(self, cell: Cell) -> str:
        user = sorted([*cell.requirements(self._matrix), *self._wheels.dependencies])
        return (
            f"Airflow {cell.airflow.version} at {cell.airflow.released.astimezone(timezone.utc)}; "
            f"{' '.join(user)}; {' '.join(sorted(cell.test_packages(self._matrix)))}"
        ).strip()
