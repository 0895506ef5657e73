"""What the index has that matrix.toml, the locks and the shim do not."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from packaging.utils import canonicalize_name
from packaging.version import Version

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.grid import PROVIDER_PREFIX, minor_of
from leoflow_compat.config.matrix import Matrix
from leoflow_compat.config.project import Project
from leoflow_compat.packages.lockfile import SHIM, read_lockfile
from leoflow_compat.results.record import Record, Stored
from leoflow_compat.system.uv import Uv
from leoflow_compat.upkeep import missing_names, releases
from leoflow_compat.upkeep.missing_names import MissingName, ShimProbe


class AirflowRelease(Record):
    minor: str
    known: str | None
    """None for a minor that matrix.toml lacks."""
    newest: str


class ProviderRelease(Record):
    distribution: str
    locked: str | None
    newest: str


class Drift(Stored):
    airflow: list[AirflowRelease] = []
    providers: list[ProviderRelease] = []
    missing: list[MissingName] = []
    unread: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.airflow or self.providers or self.missing or self.unread)

    @property
    def needs_work(self) -> bool:
        """A provider's release alone needs none: the locks are dated, and a lane tests it."""
        return bool(self.airflow) or any(each.is_new for each in self.missing)


def find(project: Project, uv: Uv, probe: ShimProbe, *, everything: bool) -> Drift:
    """With `everything`, read each official provider's newest release, whether new or not."""
    matrix = project.matrix
    airflow = _airflow(matrix, uv)
    locked = _locked(project)
    others = project.official_providers if everything else []
    names = sorted({*locked, *(canonicalize_name(matrix.distribution(each)) for each in others)})
    with ThreadPoolExecutor(4) as executor:
        offered = list(executor.map(partial(releases.newest, uv), names))
    newest = {name: version for name, version in zip(names, offered, strict=True) if version}
    unread = [
        f"The index has no release of {name} for Python {matrix.python}."
        for name in names
        if name not in newest
    ]
    providers = [
        ProviderRelease(distribution=name, locked=pin, newest=newest[name])
        for name, pin in sorted(locked.items())
        if name in newest and (pin is None or Version(newest[name]) > Version(pin))
    ]
    pins = newest if everything else {each.distribution: each.newest for each in providers}
    versions = [each.version for each in matrix.airflow] + [each.newest for each in airflow]
    read = partial(missing_names.find, uv, probe, airflow=max(versions, key=Version))
    missing, unparsed = read(pins) if pins else ([], [])
    users = {use.distribution for each in missing for use in each.uses}
    old_pins = {name: pin for name in users if (pin := locked.get(name))}
    old = {use for each in (read(old_pins)[0] if old_pins else []) for use in _uses(each)}
    missing = [each.model_copy(update={"is_new": not _uses(each) <= old}) for each in missing]
    return Drift(airflow=airflow, providers=providers, missing=missing, unread=unread + unparsed)


def _uses(missing: MissingName) -> set[tuple[str, str]]:
    return {(missing.name, use.distribution) for use in missing.uses}


def _airflow(matrix: Matrix, uv: Uv) -> list[AirflowRelease]:
    """A minor that is older than the matrix's newest, and not in it, was left out on purpose."""
    known = {minor: each.version for minor, each in matrix.minors.items()}
    last = max(known.values(), key=Version)
    return [
        AirflowRelease(minor=minor_of(version), known=known.get(minor_of(version)), newest=version)
        for version in sorted(releases.newest_patches(uv, next(iter(known))), key=Version)
        if Version(version) > Version(known.get(minor_of(version), last))
    ]


def _locked(project: Project) -> dict[str, str | None]:
    """The newest pin of each provider in the matrix, and of those that they bring."""
    matrix = project.matrix
    pins: dict[str, list[str]] = {}
    for name, provider in matrix.providers.items():
        own = canonicalize_name(matrix.distribution(name))
        if own == SHIM:
            continue
        pins.setdefault(own, [])
        for minor in matrix.minors_of(provider.tier)[-1:]:
            path = project.source(Cell(name, matrix.minors[minor]).lockfile)
            for package, pin in read_lockfile(path).user.items() if path.exists() else ():
                if package == own or package.startswith(PROVIDER_PREFIX):
                    pins.setdefault(package, []).append(pin)
    return {name: max(found, key=Version, default=None) for name, found in pins.items()}
