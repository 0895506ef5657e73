"""Uses a database whose URL the user gives. Only namespaces that the harness made are touched."""

import os
from dataclasses import replace
from urllib.parse import parse_qsl, unquote, urlsplit

from leoflow_compat.errors import CompatError
from leoflow_compat.services.database import Database, answers, load_product
from leoflow_compat.services.product import Admin
from leoflow_compat.services.server import Starter


def variable(name: str) -> str:
    return f"LEOFLOW_COMPAT_{name.upper()}_URL"


def parse(name: str, text: str) -> Admin:
    product = load_product(name)
    # The URL holds a password, so no error repeats it.
    mistake = CompatError(
        f"{variable(name)} must look like {name}://user:password@host:{product.PORT}, "
        "with punctuation in the password percent-encoded."
    )
    try:
        url = urlsplit(text.strip())
        port = url.port
    except ValueError:
        raise mistake from None
    misplaced = url.fragment or "@" in url.path + url.query
    if url.scheme not in product.SCHEMES or not url.hostname or misplaced:
        raise mistake
    if url.query and name != "postgres":
        raise CompatError(f"{variable(name)} takes no options after the question mark.")
    return Admin(
        host=url.hostname,
        port=port or product.PORT,
        user=unquote(url.username or product.ADMIN),
        password=unquote(url.password or ""),
        database=unquote(url.path.lstrip("/")),
        options=dict(parse_qsl(url.query)),
    )


class External:
    def __init__(self, name: str, starter: Starter) -> None:
        self._starter = starter
        self._product = load_product(name)
        self._admin = replace(parse(name, os.environ[variable(name)]), limit=starter.limits.start)

    def identity(self) -> str:
        return f"external {self._product.version(self._admin)}"

    def start(self) -> Database:
        database = Database(
            self._product,
            self._admin,
            "external",
            self._starter.passwords,
            # A login is all that can be seen of a user's server.
            is_alive=lambda: answers(self._product, self._admin),
            stop=lambda: None,
        )
        database.drop_leftovers(self._starter.supervisor)
        return database
