"""What the harness must know of a kind of database."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from leoflow_compat.system.supervisor import Command

# A client that loses the database's name, or takes the login for it, must not find it by chance.
DATABASE_SUFFIX = "db"


@dataclass(frozen=True)
class Admin:
    """A login that may create users and databases."""

    host: str
    port: int
    user: str
    password: str = field(repr=False)
    database: str = ""
    options: dict[str, str] = field(default_factory=dict)
    files: str | None = None
    """A folder on the server's disk that cells may write to. A user's own server has none."""
    limit: int = 60
    """Seconds that a login or a statement may take."""


class Product(Protocol):
    """What differs between the three. The modules of those names implement it."""

    NAME: str
    PORT: int
    ADMIN: str
    SCHEMES: tuple[str, ...]
    STOP_SIGNAL: int
    READY: str
    LISTENING: str
    """Printed once its port is open, and never by the server with which an image initialises."""

    def initialise(self, programs: Path, folder: Path, password: str) -> Command | None:
        """The command that fills `folder`/data, after writing any file that it reads."""

    def serve(self, programs: Path, folder: Path, admin: Admin) -> Command: ...

    def container(self, password: str) -> tuple[list[str], dict[str, str]]:
        """The command and environment for the official image."""

    def version(self, admin: Admin) -> str: ...

    def namespaces(self, admin: Admin) -> list[str]:
        """Names that may be ones given to `create`."""

    def create(self, admin: Admin, name: str, password: str) -> dict[str, Any]:
        """Make a user that owns one namespace; return the fields to add to its connection."""

    def drop(self, admin: Admin, name: str) -> None: ...
