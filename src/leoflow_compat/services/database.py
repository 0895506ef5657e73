"""A Postgres, MySQL or Redis server, wherever it runs, and a cell's namespace in it."""

import contextlib
import re
from collections.abc import Callable, Iterator

from leoflow_compat.config.matrix import Connection, Settings
from leoflow_compat.errors import InfrastructureError
from leoflow_compat.services.product import Admin, Product
from leoflow_compat.services.server import Access
from leoflow_compat.system.passwords import Passwords
from leoflow_compat.system.supervisor import Supervisor

_NAMESPACE = re.compile(r"lf[0-9a-f]{14}n\d+")


def load_product(name: str) -> Product:
    """Each imports its driver, which a run that does not use it should not pay for."""
    if name == "postgres":
        from leoflow_compat.services import postgres

        return postgres
    if name == "mysql":
        from leoflow_compat.services import mysql

        return mysql
    from leoflow_compat.services import redis

    return redis


def answers(product: Product, admin: Admin) -> bool:
    """Ready means a real login: an open port may belong to a server that is still starting."""
    try:
        product.version(admin)
    except InfrastructureError:
        return False
    return True


class Database:
    def __init__(
        self,
        product: Product,
        admin: Admin,
        backend: str,
        passwords: Passwords,
        *,
        is_alive: Callable[[], bool],
        stop: Callable[[], None],
    ) -> None:
        self._product = product
        self._admin = admin
        self._passwords = passwords
        self.backend = backend
        self.version = product.version(admin)
        self._is_alive = is_alive
        self._stop = stop

    @contextlib.contextmanager
    def lease(self, namespace: str) -> Iterator[Access]:
        admin, name = self._admin, self._product.NAME
        password = self._passwords.punctuated()
        try:
            connection = {
                "conn_type": name,
                "host": admin.host,
                "port": admin.port,
                "login": namespace,
                "password": password,
                **self._product.create(admin, namespace, password),
            }
            variables = {f"{name}_dump_dir": admin.files} if admin.files else {}
            connections = {f"{name}_default": Connection.model_validate(connection)}
            settings = Settings(connections=connections, variables=variables)
            yield Access([(admin.host, admin.port)], settings)
        finally:
            # A server that has died has nothing to tidy; on a user's, the next run tries again.
            with contextlib.suppress(InfrastructureError):
                self._product.drop(admin, namespace)

    def drop_leftovers(self, supervisor: Supervisor) -> None:
        for name in self._product.namespaces(self._admin):
            if _NAMESPACE.fullmatch(name) and supervisor.has_ended(name):
                self._product.drop(self._admin, name)

    def is_alive(self) -> bool:
        return self._is_alive()

    def stop(self) -> None:
        self._stop()
