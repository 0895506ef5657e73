"""The names of the grid. noxfile.py imports this, so it uses the standard library alone."""

import argparse
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, Protocol

PROVIDER_PREFIX = "apache-airflow-providers-"


class Release(Protocol):
    """An entry of [[airflow]]."""

    @property
    def leoflow(self) -> Sequence[str]: ...


def minor_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def in_order(minors: Iterable[str]) -> list[str]:
    return sorted(set(minors), key=lambda minor: [int(part) for part in minor.split(".")])


def meanings(releases: Mapping[str, Release]) -> dict[str, list[str]]:
    """Each word that a list of minors may hold, with the minors that it stands for."""
    known = in_order(releases)
    return {minor: [minor] for minor in known} | {
        "all": known,
        "newest": known[-1:],
        "leoflow": [minor for minor in known if releases[minor].leoflow],
    }


def expand(wanted: Iterable[str], releases: Mapping[str, Release]) -> list[str]:
    """The minors that a list means, oldest first."""
    words = meanings(releases)
    return in_order(minor for word in wanted for minor in words.get(word, [word]))


def minors(matrix: dict[str, Any]) -> list[str]:
    """Oldest first, from a matrix.toml that has not been validated."""
    return in_order(minor_of(release["version"]) for release in matrix["airflow"])


def cells(matrix: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    """Each cell's name and nox tags, from a matrix.toml that has not been validated."""
    releases = {
        minor_of(release["version"]): SimpleNamespace(leoflow=release.get("leoflow"))
        for release in matrix["airflow"]
    }
    for provider, entry in matrix["providers"].items():
        for minor in expand(matrix["tiers"][entry["tier"]], releases):
            yield f"{provider}-{minor}", [provider, minor, entry["tier"]]


def sessions_named(argv: Sequence[str]) -> list[str]:
    """The sessions that a nox command line asks for."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-s", "-e", "--session", "--sessions", nargs="*", default=[], dest="names")
    names: list[str] = parser.parse_known_args(argv[1:])[0].names
    return names
