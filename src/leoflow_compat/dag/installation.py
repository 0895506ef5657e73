"""Installs the shim and a project's dependencies, and keeps real Airflow out."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import NormalizedName, canonicalize_name

from leoflow_compat.config.matrix import Airflow
from leoflow_compat.dag.target import Target
from leoflow_compat.packages.lockfile import REAL_AIRFLOW, SHIM, from_file, pinned
from leoflow_compat.system.storage import write_atomically
from leoflow_compat.system.uv import Uv


class Installation:
    def __init__(
        self,
        uv: Uv,
        wheel: Path,
        extras: Iterable[list[str]],
        target: Target,
        airflow: Airflow,
        listed: list[Requirement],
    ) -> None:
        self._uv = uv
        self._undeclared = {canonicalize_name(name): needs for name, *needs in extras}
        self._target = target
        self._airflow = airflow
        self._wheel = wheel
        self._folder = uv.scratch("install")
        self._replaced = [r for r in listed if canonicalize_name(r.name) in (SHIM, *REAL_AIRFLOW)]
        self._listed = [str(each) for each in listed if each not in self._replaced]
        self._home = target.prefix / "share" / "leoflow"

    def run(self) -> Iterator[str]:
        """Yields what to tell the user. Nothing changes until everything has resolved."""
        for each in self._replaced:
            yield f"The shim for Airflow {self._airflow.version} stands in for {each}."
        needs = self._needs()
        if needs:
            yield f"Adding what the providers use without declaring it: {', '.join(needs)}."
        # The environment gets its own copy, so that its pin outlives the cache.
        wheel = self._home / self._wheel.name
        if not wheel.exists() or wheel.read_bytes() != self._wheel.read_bytes():
            self._home.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self._wheel, wheel)
        said = self._pip("install", wheel, needs, "--compile-bytecode", "--requirements", "in.txt")
        yield from (
            line for line in said.splitlines() if line.startswith((" +", " -", " ~", "warn"))
        )
        yield from self._pin(wheel)

    def _needs(self) -> list[str]:
        """A need may bring another provider, which has needs of its own."""
        needs: list[str] = []
        while True:
            brought = self._resolve(needs)
            wanted = {need for name in brought for need in self._undeclared.get(name, [])}
            if wanted <= set(needs):
                return needs
            needs = sorted({*needs, *wanted})

    def _resolve(self, needs: list[str]) -> Iterable[NormalizedName]:
        # As when it installs, uv keeps the versions that it finds wherever it can.
        output = self._folder / "out.txt"
        output.write_text("\n".join(pinned(self._target.installed)), encoding="utf-8")
        self._pip("compile", self._wheel, needs, "in.txt", "--output-file", output.name)
        lines = output.read_text(encoding="utf-8").splitlines()
        return [canonicalize_name(Requirement(line).name) for line in lines if line[:1].isalnum()]

    def _pip(self, command: str, wheel: Path, needs: list[str], *arguments: str) -> str:
        # A requirement for a file binds every other one of that name, and still honours a
        # provider's lower bound on Airflow, which an override would not.
        wanted = [from_file(SHIM, wheel), *self._listed, *needs]
        for each in self._replaced:
            extras = f"{SHIM}[{','.join(sorted(each.extras))}]"
            wanted += [f"{extras} ; {each.marker}" if each.marker else extras] * bool(each.extras)
        (self._folder / "in.txt").write_text("\n".join(wanted), encoding="utf-8")
        (self._folder / "excluded.txt").write_text("\n".join(REAL_AIRFLOW), encoding="utf-8")
        return self._uv.run(
            *("pip", command, *arguments, "--excludes", "excluded.txt"),
            *("--python", self._target.python, "--directory", self._folder),
            doing=f"install these dependencies beside the shim for Airflow {self._airflow.minor}",
        )

    def _pin(self, wheel: Path) -> Iterator[str]:
        constraints = self._home / "constraints.txt"
        lines = [from_file(SHIM, wheel), *(f"{name}<0" for name in REAL_AIRFLOW)]
        write_atomically(constraints, "\n".join([*lines, ""]))
        for older in set(self._home.glob("apache_airflow-*+leoflow*.whl")) - {wheel}:
            older.unlink()
        # pip reads this file in the environment that it runs in; uv has no such place. Both
        # split the setting at spaces, which a URL does not have.
        settings = self._target.prefix / "pip.conf"
        url = constraints.as_uri()
        text = f"[install]\nconstraint = {url}\n"
        if not settings.exists():
            write_atomically(settings, text)
        if settings.read_bytes() != text.encode():
            yield f"To keep the shim when you run pip here, set PIP_CONSTRAINT={url}"
        yield f"To keep the shim when you run uv here, set UV_CONSTRAINT={url}"
