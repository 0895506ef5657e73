"""Makes an environment hold what a project's checked one does, and nothing that it has dropped."""

import shutil
from collections.abc import Iterator, Mapping

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from leoflow_compat.config.grid import minor_of
from leoflow_compat.dag import authoring
from leoflow_compat.dag.inimage import leftovers
from leoflow_compat.dag.preparation import Prepared
from leoflow_compat.dag.target import Target
from leoflow_compat.packages.lockfile import SHIM, from_file, pinned
from leoflow_compat.system.storage import remove, write_atomically
from leoflow_compat.system.uv import Uv


class Installation:
    def __init__(
        self, uv: Uv, target: Target, prepared: Prepared, undeclared: Mapping[str, list[str]]
    ) -> None:
        self._uv = uv
        self._target = target
        self._prepared = prepared
        self._undeclared = undeclared
        self._record = target.home / "installed.txt"

    def run(self) -> Iterator[str]:
        """Yields what changed."""
        target, environment = self._target, self._prepared.environment
        before = target.installed
        wanted = self._requirements()
        # What was there before the first install is the user's, and is never removed.
        ours = self._recorded() | (wanted.keys() - before.keys())
        write_atomically(self._record, "".join(f"{name}\n" for name in sorted(ours)))
        if target.real_airflow:
            # Both have files of the same names, so Airflow must go before the shim comes.
            self._uninstall(self._leftovers({*leftovers.AIRFLOW}, {*wanted}))
        folder = self._uv.scratch("install")
        (folder / "in.txt").write_text("\n".join(wanted.values()), encoding="utf-8")
        self._uv.run(
            *("pip", "install", "--no-deps", "--compile-bytecode", "--requirements", "in.txt"),
            *(f"--reinstall-package={n}" for n, pin in environment.pins.items() if pin[0] == "@"),
            *("--python", target.python, "--directory", folder),
            doing=f"install into {target.prefix}",
            env=self._prepared.recipe.index_settings,
        )
        if dropped := ours - wanted.keys():
            self._uninstall([n for n in self._leftovers(dropped, {*wanted}) if n in dropped])
        remove(*set(target.home.glob("apache_airflow-*.whl")) - {target.home / self._wheel_name})
        after = target.installed
        write_atomically(self._record, "".join(f"{name}\n" for name in sorted(ours & after.keys())))
        for name in sorted(before.keys() | after.keys()):
            if before.get(name) != after.get(name):
                changes = (("-", before), ("+", after))
                yield from (f" {s} {name}=={pins[name]}" for s, pins in changes if name in pins)

    @property
    def _wheel_name(self) -> str:
        return self._prepared.environment.wheel.name

    def _requirements(self) -> dict[str, str]:
        environment, home = self._prepared.environment, self._target.home
        # The environment gets its own copies, so that its pins outlive the cache.
        home.mkdir(parents=True, exist_ok=True)
        wheel = home / self._wheel_name
        if not wheel.exists() or wheel.read_bytes() != environment.wheel.read_bytes():
            shutil.copyfile(environment.wheel, wheel)
        wanted = dict(zip(sorted(environment.pins), pinned(environment.pins), strict=True))
        wanted[SHIM] = from_file(SHIM, wheel)
        has_runtime = any((site / "leoflow_runtime").is_dir() for site in self._target.sites)
        if authoring.NAME in self._prepared.recipe.added and not has_runtime:
            wanted[authoring.NAME] = from_file(authoring.NAME, authoring.write_wheel(home))
        return wanted

    def _recorded(self) -> set[str]:
        record = self._record
        return set(record.read_text(encoding="utf-8").split()) if record.exists() else set()

    def _leftovers(self, unwanted: set[str], wanted: set[str]) -> list[str]:
        """What a provider that stays uses without declaring it stays too."""
        version, installed = self._target.version, self._target.distributions
        markers = {"python_version": minor_of(version), "python_full_version": version}
        going = leftovers.find(unwanted, wanted, installed, markers)
        staying = self._target.installed.keys() - going
        needs = [need for name in staying for need in self._undeclared.get(name, [])]
        kept = wanted | {canonicalize_name(Requirement(need).name) for need in needs}
        return leftovers.find(unwanted, kept, installed, markers)

    def _uninstall(self, names: list[str]) -> None:
        target, doing = self._target, f"remove packages from {self._target.prefix}"
        if going := [each for each in target.distributions if leftovers.name_of(each) in names]:
            with leftovers.pruning(going):
                self._uv.run("pip", "uninstall", "--python", target.python, *names, doing=doing)
