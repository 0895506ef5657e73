"""Redis: a cell gets a user that the server confines to keys and channels with one prefix."""

import contextlib
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import redis

from leoflow_compat.errors import InfrastructureError
from leoflow_compat.services.product import Admin
from leoflow_compat.system.supervisor import Command

NAME = "redis"
PORT = 6379
ADMIN = "default"
SCHEMES: tuple[str, ...] = ("redis",)
STOP_SIGNAL: int = signal.SIGKILL
READY = LISTENING = "Ready to accept connections"
_TUNING = ["--save", "", "--appendonly", "no"]


def initialise(programs: Path, folder: Path, password: str) -> None:
    # In a file, the password stays out of the process list.
    (folder / "redis.conf").write_text(f"requirepass {password}\n")


def serve(programs: Path, folder: Path, admin: Admin) -> Command:
    where = ["--bind", admin.host, "--port", str(admin.port)]
    return [programs / "redis-server", folder / "redis.conf", *where, *_TUNING]


def container(password: str) -> tuple[list[str], dict[str, str]]:
    return ["redis-server", "--requirepass", password, *_TUNING], {}


def version(admin: Admin) -> str:
    with _session(admin) as session:
        return str(session.info("server")["redis_version"])


def namespaces(admin: Admin) -> list[str]:
    with _session(admin) as session:
        return [name.decode() for name in session.execute_command("ACL", "USERS")]


def create(admin: Admin, name: str, password: str) -> dict[str, Any]:
    rules = ["on", f">{password}", f"~{name}:*", "resetchannels", f"&{name}:*"]
    with _session(admin) as session:
        session.execute_command("ACL", "SETUSER", name, *rules, "+@all", "-@dangerous")
    return {}


def drop(admin: Admin, name: str) -> None:
    with _session(admin) as session:
        for database in session.info("keyspace"):
            session.execute_command("SELECT", database.removeprefix("db"))
            for key in session.scan_iter(match=f"{name}:*", count=1000):
                session.delete(key)
        session.execute_command("ACL", "DELUSER", name)


@contextlib.contextmanager
def _session(admin: Admin) -> Iterator[Any]:
    try:
        with redis.Redis(
            host=admin.host,
            port=admin.port,
            username=admin.user if admin.password else None,
            password=admin.password or None,
            socket_connect_timeout=admin.limit,
            socket_timeout=admin.limit,
            single_connection_client=True,
            retry=redis.retry.Retry(redis.backoff.NoBackoff(), 0),
        ) as session:
            yield session
    except redis.RedisError as error:
        raise InfrastructureError(f"The redis server refused the harness: {error}") from error
