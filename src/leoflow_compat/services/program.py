"""Runs a server that matrix.toml describes: packages, a command, and the text that means ready."""

import contextlib
import os
import shutil
import signal
import subprocess
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from leoflow_compat.config import placeholders
from leoflow_compat.config.matrix import Service
from leoflow_compat.errors import InfrastructureError
from leoflow_compat.packages.conda import Conda
from leoflow_compat.services import server
from leoflow_compat.services.server import Access, Starter
from leoflow_compat.system.cache import Cache
from leoflow_compat.system.environment import clean_environment
from leoflow_compat.system.storage import digest
from leoflow_compat.system.supervisor import Supervisor
from leoflow_compat.system.uv import Uv


@dataclass(frozen=True, eq=False)
class RunningProgram:
    version: str
    process: subprocess.Popen[bytes]
    ports: dict[str, int]
    values: dict[str, str]
    supervisor: Supervisor
    backend = "local"

    def lease(self, namespace: str) -> AbstractContextManager[Access]:
        addresses = [(server.LOOPBACK, port) for port in self.ports.values()]
        return contextlib.nullcontext(Access(addresses, values=self.values))

    def is_alive(self) -> bool:
        # The process may be a script that outlives the server it started.
        return not server.is_closed(self.ports["port"]) and self.process.poll() is None

    def stop(self) -> None:
        self.supervisor.stop(self.process)


@dataclass(frozen=True)
class Program:
    name: str
    service: Service
    starter: Starter
    uv: Uv
    conda: Conda
    cache: Cache
    smoke: Callable[..., Path]
    """Finds a file of smoke/. A project of one's own may still use a bundled server's script."""

    def identity(self) -> str:
        builds = self.conda.builds(self.service.conda) if self.service.conda else []
        return " ".join([*builds, *self.service.pip, *self.service.npm]) or "standard library"

    def start(self) -> RunningProgram:
        prefix = self.conda.prefix(self.service.conda) if self.service.conda else None
        folders = [prefix / "bin"] if prefix else []
        if self.service.npm:
            name = f"servers/{digest(self.service.npm, folders)}"
            modules = self.cache.folder(name, partial(self._install_npm, folders))
            folders.append(modules / "node_modules" / ".bin")
        # The cells' Python may lie where only root can go.
        if not self.service.unprivileged:
            python = self.uv.python
            name = f"servers/{digest(self.service.pip, python.path, python.version)}"
            folders.insert(0, self.cache.folder(name, self._install_pip) / "bin")
        path = os.pathsep.join([*map(str, folders), os.defpath])
        return server.on_free_ports(lambda: self._serve(path, prefix))

    def _install_pip(self, folder: Path) -> None:
        self.uv.create_venv(folder)
        if self.service.pip:
            doing = f"install the {self.name} server"
            install = ("pip", "install", "--compile-bytecode", "--python", str(folder))
            self.uv.run(*install, *self.service.pip, doing=doing)

    def _install_npm(self, programs: list[Path], folder: Path) -> None:
        path = os.pathsep.join([*map(str, programs), os.environ.get("PATH", os.defpath)])
        if not (npm := shutil.which("npm", path=path)):
            raise InfrastructureError(f"services.{self.name}: add nodejs to conda for npm.")
        quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
        self.starter.supervisor.run_or_raise(
            [npm, "install", "--prefix", folder, *quiet, *self.service.npm],
            doing=f"install the {self.name} server",
            limit=self.starter.limits.install,
            env={**os.environ, "PATH": path, "npm_config_cache": str(folder.parent / "npm")},
        )

    def _serve(self, path: str, prefix: Path | None) -> RunningProgram:
        service, supervisor = self.service, self.starter.supervisor
        folder = supervisor.scratch(self.name)
        (folder / "data").mkdir()
        names = sorted(filter(placeholders.is_port, placeholders.used(service) | {"port"}))
        ports = dict(zip(names, server.free_ports(len(names)), strict=True))
        values = {
            **{name: str(port) for name, port in ports.items()},
            "password": self.starter.passwords.punctuated(),
            "key": self.starter.passwords.key(),
            "data": str(folder / "data"),
            "prefix": str(prefix or ""),
            "smoke": str(self.smoke()),
        }
        command = [self._located(word, folder) for word in service.command]
        command, own, ready = placeholders.fill([command, service.env, service.ready], values)
        env = {
            **clean_environment(folder),
            "PATH": path,
            "PYTHONUNBUFFERED": "1",
            # Its packages are compiled at install, where the cache can vouch for the files.
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        env = (self.conda.activated(prefix, env) if prefix else env) | own
        if not shutil.which(command[0], path=env["PATH"]):
            raise InfrastructureError(f"The {self.name} server has no program {command[0]}.")
        if service.unprivileged:
            server.hand_over(folder)
        process = self.starter.spawn(
            self.name,
            command,
            folder=folder / "data",
            env=env,
            is_ready=lambda output: ready in output and not server.is_closed(ports["port"]),
            unprivileged=service.unprivileged,
            stop_signal=signal.Signals[service.stop_signal],
        )
        return RunningProgram(self.identity(), process, ports, values, supervisor)

    def _located(self, word: str, folder: Path) -> str:
        """The path of a word that names a file of smoke/. Any other word stays as it is."""
        if not word.startswith("${smoke}/"):
            return word
        name = word.partition("/")[2]
        path = self.smoke(name)
        # The project too may lie where only root can go.
        if self.service.unprivileged and path.is_file():
            return str(shutil.copy(path, folder / name.replace("/", "-")))
        return str(path)
