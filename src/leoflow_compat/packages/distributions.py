"""Reads what a venv has installed from its dist-info folders, without running it."""

import csv
import os
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from pathlib import Path

from packaging.utils import canonicalize_name


@dataclass(frozen=True)
class Distribution:
    name: str
    version: str
    info: Path

    @cached_property
    def sizes(self) -> dict[str, str]:
        """Its files in site-packages, and their sizes where it states them."""
        lines = (self.info / "RECORD").read_text(encoding="utf-8").splitlines()
        return {row[0]: row[-1] for row in csv.reader(lines) if row and row[0][0] != "."}

    @cached_property
    def sources(self) -> list[str]:
        """Its Python files and extension modules, relative to site-packages."""
        return [path for path in self.sizes if path.endswith((".py", ".so"))]

    @property
    def is_from_file(self) -> bool:
        """Whether it came from this disk or a URL. Only then does uv note its source's age."""
        return any((self.info / name).exists() for name in ("uv_cache.json", "direct_url.json"))

    def modules(self, kind: str) -> list[str]:
        """Its modules named `kind`, such as "hooks", or under a package of that name."""
        paths = [path.removesuffix(".py") for path in self.sources if path.endswith(".py")]
        found = sorted(path.replace("/", ".") for path in paths if kind in path.split("/"))
        # A package is imported along with its modules, so it counts only if it has none.
        modules = [name for name in found if not name.endswith(".__init__")]
        return modules or [name.removesuffix(".__init__") for name in found]


def installed(site: Path) -> dict[str, Distribution]:
    found = {}
    for info in sorted(site.glob("*.dist-info")):
        name, _, version = info.stem.rpartition("-")
        found[str(canonicalize_name(name))] = Distribution(canonicalize_name(name), version, info)
    return found


def damaged(site: Path) -> set[str]:
    """The distributions with a file that is missing or has another size than they state."""
    found = installed(site)
    # Of two distributions that ship one path, either may have written it.
    owners = Counter(path for each in found.values() for path in each.sizes)

    def is_whole(path: str, size: str) -> bool:
        try:
            return size in (str(os.stat(f"{site}/{path}").st_size), "") or owners[path] > 1
        except OSError:
            return path.endswith(".pyc")

    return {name for name, each in found.items() if not all(starmap(is_whole, each.sizes.items()))}


def roots(distributions: dict[str, Distribution]) -> dict[str, set[str]]:
    """For each distribution, the topmost folders and files that no other one writes into."""
    paths = {name: _with_folders(each.sources) for name, each in distributions.items()}
    owners = Counter(path for own in paths.values() for path in own)
    return {
        name: {path for path in own if owners[path] == 1 and owners[path.rpartition("/")[0]] != 1}
        for name, own in paths.items()
    }


def _with_folders(files: list[str]) -> set[str]:
    paths: set[str] = set()
    for path in files:
        while path and path not in paths:
            paths.add(path)
            path = path.rpartition("/")[0]
    return paths
