"""Runs a database from conda-forge as a local process, on a copy of initialised data."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from leoflow_compat.packages.conda import Conda
from leoflow_compat.services import server
from leoflow_compat.services.database import Database, answers, load_product
from leoflow_compat.services.product import Admin, Product
from leoflow_compat.services.server import Starter
from leoflow_compat.system.cache import Cache
from leoflow_compat.system.storage import digest
from leoflow_compat.system.supervisor import Command

_ENV = {"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"}


@dataclass(frozen=True)
class Local:
    name: str
    specs: list[str]
    starter: Starter
    conda: Conda
    cache: Cache

    def identity(self) -> str:
        return " ".join(self.conda.builds(self.specs))

    def start(self) -> Database:
        product = load_product(self.name)
        programs = self.conda.prefix(self.specs) / "bin"
        key = digest(self.identity(), product.serve(programs, Path(), Admin("", 0, "", "")))
        template = self.cache.folder(
            f"templates/{self.name}-{key}", partial(self._initialise, product, programs)
        )
        return server.on_free_ports(lambda: self._serve(product, programs, template))

    def _initialise(self, product: Product, programs: Path, folder: Path) -> None:
        folder.mkdir(mode=0o700)
        (folder / "files").mkdir()
        password = self.starter.passwords.plain()
        (folder / "password").write_text(password)
        command = product.initialise(programs, folder, password)
        server.hand_over(folder)
        if command:
            self._run(command, "initialise", unprivileged=True)

    def _serve(self, product: Product, programs: Path, template: Path) -> Database:
        supervisor = self.starter.supervisor
        folder = supervisor.scratch(self.name)
        self._run(["cp", "-Rp", f"{template}/.", folder], "copy", unprivileged=False)
        password = (folder / "password").read_text()
        self.starter.passwords.hide(password)
        [port] = server.free_ports(1)
        files, limit = f"{folder}/files", self.starter.limits.start
        admin = Admin(server.LOOPBACK, port, product.ADMIN, password, files=files, limit=limit)
        process = self.starter.spawn(
            self.name,
            product.serve(programs, folder, admin),
            folder=folder,
            env=_ENV,
            # Until the server says so, the port may be another program's.
            is_ready=lambda output: product.READY in output and answers(product, admin),
            unprivileged=True,
            stop_signal=product.STOP_SIGNAL,
        )
        return Database(
            product,
            admin,
            "local",
            self.starter.passwords,
            is_alive=lambda: process.poll() is None,
            stop=partial(supervisor.stop, process),
        )

    def _run(self, command: Command, verb: str, *, unprivileged: bool) -> None:
        doing, limit = f"{verb} the data folder of {self.name}", self.starter.limits.install
        self.starter.supervisor.run_or_raise(
            command, doing=doing, limit=limit, env=_ENV, unprivileged=unprivileged
        )
