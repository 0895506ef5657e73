"""What a project's environment is made from, and what came of it."""

import os
from pathlib import Path
from typing import NamedTuple

from leoflow_compat.dag.leoflow_yaml import PackageIndex
from leoflow_compat.dag.report import Addition
from leoflow_compat.packages.lockfile import Pins

_INDEX_SETTINGS = ("UV_INDEX", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX", "UV_FIND_LINKS", "UV_CONFIG")


class Recipe(NamedTuple):
    python: str
    """A version, or the path of an interpreter."""
    listed: tuple[str, ...]
    added: tuple[str, ...] = ()
    package_index: PackageIndex | None = None

    @property
    def indexes(self) -> object:
        """Where packages come from. Two indexes can give one name and version other contents."""
        own = {name: text for name, text in os.environ.items() if name.startswith(_INDEX_SETTINGS)}
        return [self.package_index, own]

    @property
    def index_settings(self) -> dict[str, str]:
        """uv's variables for the project's own index, which takes the default one's place."""
        if not self.package_index:
            return {}
        names = {
            "USERNAME": self.package_index.username_env,
            "PASSWORD": self.package_index.password_env,
        }
        login = {
            f"UV_INDEX_PROJECT_{k}": os.environ[v] for k, v in names.items() if v in os.environ
        }
        return {"UV_DEFAULT_INDEX": f"project={self.package_index.url}", **login}


class Environment(NamedTuple):
    """A venv in the cache. It never changes once it is built."""

    folder: Path
    pins: Pins
    """All that it holds, but for the shim."""
    added: list[Addition]
    """What the packages in it use without declaring it."""

    @property
    def python(self) -> Path:
        return self.folder / "bin" / "python"

    @property
    def wheel(self) -> Path:
        return next(self.folder.glob("apache_airflow-*.whl"))
