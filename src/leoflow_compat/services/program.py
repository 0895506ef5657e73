"""Runs a server that matrix.toml describes: packages, a command, and the text that means ready."""

import contextlib
import os
import shutil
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
        folders = []
        if self.service.conda:
            folders.append(self.conda.prefix(self.service.conda) / "bin")
        if self.service.npm:
            name = f"servers/{digest(self.service.npm, folders)}"
            modules = self.cache.folder(name, partial(self._install_npm, folders))
            folders.append(modules / "node_modules" / ".bin")
        name = f"servers/{digest(self.service.pip, self.uv.python.path, self.uv.python.version)}"
        python = self.cache.folder(name, self._install_pip) / "bin"
        path = os.pathsep.join([*map(str, [python, *folders]), os.defpath])
        return server.on_free_ports(lambda: self._serve(path))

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

    def _serve(self, path: str) -> RunningProgram:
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
            "smoke": str(self.smoke()),
        }
        command = [
            str(self.smoke(word.partition("/")[2])) if word.startswith("${smoke}/") else word
            for word in service.command
        ]
        command, env, ready = placeholders.fill([command, service.env, service.ready], values)
        if not shutil.which(command[0], path=path):
            raise InfrastructureError(f"The {self.name} server has no program {command[0]}.")
        process = self.starter.spawn(
            self.name,
            command,
            folder=folder / "data",
            env={
                **clean_environment(folder),
                "PATH": path,
                "PYTHONUNBUFFERED": "1",
                # Its packages are compiled at install, where the cache can vouch for the files.
                "PYTHONDONTWRITEBYTECODE": "1",
                **env,
            },
            is_ready=lambda output: ready in output and not server.is_closed(ports["port"]),
        )
        return RunningProgram(self.identity(), process, ports, values, supervisor)
