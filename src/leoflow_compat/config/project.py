"""Where a run reads its definitions, writes its reports and keeps its caches."""

from __future__ import annotations

import os
import stat
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from leoflow_compat.config.document import read_text

if TYPE_CHECKING:
    from leoflow_compat.config.matrix import Matrix

PACKAGE = Path(__file__).parents[1]
# A wheel carries the definitions inside the package; a checkout has them at its top.
BUNDLE = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
# In locks/providers.txt, this starts the line of a provider that only matrix.toml still names.
FORMER_PROVIDER = "# Not in this Airflow: "


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def here(cls) -> Project:
        return cls(Path.cwd())

    def source(self, *parts: str | Path) -> Path:
        """The folder's own file if it has a matrix.toml and that file, else the bundled one."""
        own = self.root.joinpath(*parts)
        bundled = BUNDLE.joinpath(*parts)
        if (self.root / "matrix.toml").exists() and (own.exists() or not bundled.exists()):
            return own
        return bundled

    @property
    def smoke_folders(self) -> list[Path]:
        """Where smoke tests find what they share, in order."""
        return list(dict.fromkeys([self.source("smoke"), BUNDLE / "smoke"]))

    @property
    def shim(self) -> Path:
        return self.source("shim")

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def results(self) -> Path:
        return self.reports / "results"

    @cached_property
    def matrix(self) -> Matrix:
        from leoflow_compat.config import matrix

        known = [*self.official_providers, *self._provider_lines(FORMER_PROVIDER)]
        return matrix.load(self.source("matrix.toml"), partial(self.source, "smoke"), known)

    @cached_property
    def official_providers(self) -> list[str]:
        return [line for line in self._provider_lines("") if not line.startswith("#")]

    def _provider_lines(self, start: str) -> list[str]:
        path = self.source("locks", "providers.txt")
        lines = map(str.strip, read_text(path).splitlines() if path.exists() else [])
        return [line.removeprefix(start) for line in lines if line and line.startswith(start)]

    @property
    def extras(self) -> dict[str, list[str]]:
        """The shim's extras: one a provider."""
        providers = [*self.matrix.providers, *self.official_providers]
        extras = {name: self.matrix.extra(name) for name in providers}
        # The shim has a row of its own in the matrix, and is no extra of itself.
        return {name: extra for name, extra in extras.items() if extra[0] != "apache-airflow"}

    @cached_property
    def cache(self) -> Path:
        chosen = os.environ.get("LEOFLOW_COMPAT_CACHE")
        # `clean` empties the cache, so it is never the very folder that the user names.
        own = Path(chosen, "leoflow-compat-cache") if chosen else None
        return (own or platformdirs.user_cache_path("leoflow-compat")).resolve()

    @cached_property
    def server_cache(self) -> Path:
        """Holds servers' programs and data.

        Postgres and MySQL refuse root, so root runs them as nobody, who cannot enter root's home.
        """
        folders = [folder for folder in (self.cache, *self.cache.parents) if folder.exists()]
        if os.geteuid() != 0 or all(folder.stat().st_mode & stat.S_IXOTH for folder in folders):
            return self.cache
        return platformdirs.site_cache_path("leoflow-compat")
