"""MySQL: a cell gets a database, and a user with rights on that alone."""

import contextlib
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pymysql
from pymysql.cursors import Cursor

from leoflow_compat.errors import InfrastructureError
from leoflow_compat.services.product import DATABASE_SUFFIX, Admin
from leoflow_compat.system.supervisor import Command

NAME = "mysql"
PORT = 3306
ADMIN = "root"
SCHEMES: tuple[str, ...] = ("mysql",)
STOP_SIGNAL: int = signal.SIGKILL
READY = "ready for connections"
LISTENING = f"port: {PORT} "
_TUNING = [
    *("--innodb-redo-log-capacity=8M", "--innodb-buffer-pool-size=32M", "--skip-log-bin"),
    *("--performance-schema=OFF", "--innodb-doublewrite=OFF", "--innodb-flush-method=nosync"),
    *("--innodb-flush-log-at-trx-commit=0", "--mysqlx=OFF", "--local-infile=ON"),
    # By default it drops a client that a busy machine holds up for ten seconds of its login.
    *("--connect-timeout=600", "--net-read-timeout=600"),
]


def initialise(programs: Path, folder: Path, password: str) -> Command:
    (folder / "init").write_text(f"ALTER USER root@localhost IDENTIFIED BY '{password}';\n")
    return [*_mysqld(programs, folder), "--initialize-insecure", f"--init-file={folder}/init"]


def serve(programs: Path, folder: Path, admin: Admin) -> Command:
    where = [f"--bind-address={admin.host}", f"--port={admin.port}"]
    # A socket's path may have 107 characters at most, so it is relative to the data folder.
    return [*_mysqld(programs, folder), *where, "--socket=s", f"--secure-file-priv={admin.files}"]


def container(password: str) -> tuple[list[str], dict[str, str]]:
    # Looking up the name of Docker's gateway can take ten seconds a login.
    flags = [*_TUNING, "--skip-name-resolve", "--secure-file-priv=/tmp"]
    return ["mysqld", *flags], {"MYSQL_ROOT_PASSWORD": password}


def version(admin: Admin) -> str:
    with _session(admin) as session:
        session.execute("SELECT VERSION()")
        return str(session.fetchall()[0][0])


def namespaces(admin: Admin) -> list[str]:
    with _session(admin) as session:
        session.execute("SHOW DATABASES")
        return [name.removesuffix(DATABASE_SUFFIX) for (name,) in session.fetchall()]


def create(admin: Admin, name: str, password: str) -> dict[str, Any]:
    database = name + DATABASE_SUFFIX
    with _session(admin) as session:
        session.execute(f"CREATE DATABASE `{database}`")
        session.execute("CREATE USER %s IDENTIFIED BY %s", (name, password))
        session.execute(f"GRANT ALL ON `{database}`.* TO %s", (name,))
        if admin.files:
            session.execute("GRANT FILE ON *.* TO %s", (name,))
    return {"schema": database}


def drop(admin: Admin, name: str) -> None:
    with _session(admin) as session:
        session.execute("DROP USER IF EXISTS %s", (name,))
        # An open transaction would block the drop.
        session.execute("SHOW PROCESSLIST")
        for thread, user, *_ in session.fetchall():
            if user == name:
                with contextlib.suppress(pymysql.Error):
                    session.execute("KILL %s", (thread,))
        session.execute("SET lock_wait_timeout = %s", (admin.limit,))
        session.execute(f"DROP DATABASE IF EXISTS `{name}{DATABASE_SUFFIX}`")


def _mysqld(programs: Path, folder: Path) -> Command:
    return [programs / "mysqld", "--no-defaults", f"--datadir={folder}/data", *_TUNING]


@contextlib.contextmanager
def _session(admin: Admin) -> Iterator[Cursor]:
    try:
        with pymysql.connect(
            host=admin.host,
            port=admin.port,
            user=admin.user,
            password=admin.password.encode(),
            connect_timeout=admin.limit,
            read_timeout=admin.limit,
            autocommit=True,
        ) as connection:
            yield connection.cursor()
    except pymysql.Error as error:
        raise InfrastructureError(f"The mysql server refused the harness: {error}") from error
