"""Postgres: a cell gets a role, and a database that the role owns."""

import contextlib
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psycopg
from psycopg.sql import SQL, Identifier, Literal

from leoflow_compat.errors import InfrastructureError
from leoflow_compat.services.product import DATABASE_SUFFIX, Admin
from leoflow_compat.system.supervisor import Command

NAME = "postgres"
PORT = 5432
ADMIN = "postgres"
SCHEMES: tuple[str, ...] = ("postgres", "postgresql")
# SIGTERM waits for clients, and SIGKILL leaks shared memory.
STOP_SIGNAL: int = signal.SIGQUIT
READY = "ready to accept connections"
LISTENING = "listening on IPv4 address"
_TUNING = [
    *("-F", "--synchronous_commit=off", "--full_page_writes=off", "--autovacuum=off"),
    *("--max_connections=200", "--shared_buffers=16MB", "--authentication_timeout=600"),
    # Tests log in hundreds of times, and by default each login costs milliseconds of hashing.
    "--scram_iterations=16",
]


def initialise(programs: Path, folder: Path, password: str) -> Command:
    (folder / "init").write_text(password)
    return [
        *(programs / "initdb", "-D", folder / "data", "-U", ADMIN, "--pwfile", folder / "init"),
        *("--auth=scram-sha-256", "--no-sync", "-E", "UTF8", "--locale=C", "--wal-segsize=1"),
    ]


def serve(programs: Path, folder: Path, admin: Admin) -> Command:
    where = ["-h", admin.host, "-p", str(admin.port), "-k", ""]
    return [programs / "postgres", "-D", folder / "data", *where, *_TUNING]


def container(password: str) -> tuple[list[str], dict[str, str]]:
    return ["postgres", *_TUNING], {"POSTGRES_PASSWORD": password}


def version(admin: Admin) -> str:
    with _session(admin) as session:
        return str(session.info.parameter_status("server_version")).split()[0]


def namespaces(admin: Admin) -> list[str]:
    with _session(admin) as session:
        return [name for (name,) in session.execute("SELECT rolname FROM pg_roles")]


def create(admin: Admin, name: str, password: str) -> dict[str, Any]:
    role, database = Identifier(name), name + DATABASE_SUFFIX
    with _session(admin) as session:
        session.execute(SQL("CREATE ROLE {} LOGIN PASSWORD {}").format(role, Literal(password)))
        # An administrator that is no superuser can give a database only to a role it belongs to.
        session.execute(SQL("GRANT {} TO CURRENT_USER").format(role))
        creation = SQL("CREATE DATABASE {} OWNER {} TEMPLATE template0 ENCODING 'UTF8'")
        session.execute(
            creation.format(Identifier(database), role)
            # Copying files is quicker, but forces checkpoints on a server that may be the user's.
            + SQL(" STRATEGY file_copy" if admin.files else "")
        )
    # Other options could hold the administrator's login or database.
    tls = {key: admin.options[key] for key in ("sslmode", "sslrootcert") if key in admin.options}
    return {"schema": database, "extra": tls}


def drop(admin: Admin, name: str) -> None:
    database = Identifier(name + DATABASE_SUFFIX)
    with _session(admin) as session:
        session.execute(SQL("DROP DATABASE IF EXISTS {} WITH (FORCE)").format(database))
        session.execute(SQL("DROP ROLE IF EXISTS {}").format(Identifier(name)))


@contextlib.contextmanager
def _session(admin: Admin) -> Iterator[psycopg.Connection[Any]]:
    settings: dict[str, Any] = {
        "host": admin.host,
        "port": admin.port,
        "user": admin.user,
        "password": admin.password,
        "dbname": admin.database or "postgres",
        "connect_timeout": admin.limit,
        "options": f"-c statement_timeout={admin.limit}s",
        **admin.options,
    }
    try:
        with psycopg.connect(autocommit=True, **settings) as session:
            yield session
    except psycopg.Error as error:
        raise InfrastructureError(f"The postgres server refused the harness: {error}") from error
