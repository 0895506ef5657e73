"""The names of the grid. noxfile.py imports this, so it uses the standard library alone."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

PROVIDER_PREFIX = "apache-airflow-providers-"


def minor_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def in_order(minors: Iterable[str]) -> list[str]:
    return sorted(set(minors), key=lambda minor: [int(part) for part in minor.split(".")])


def expand(wanted: Iterable[str], minors: Iterable[str]) -> list[str]:
    """The minors that a tier's list means: it may say "all" and "newest"."""
    known = in_order(minors)
    words = {"all": known, "newest": known[-1:]}
    return in_order(minor for word in wanted for minor in words.get(word, [word]))


def minors(matrix: dict[str, Any]) -> list[str]:
    """Oldest first, from a matrix.toml that has not been validated."""
    return in_order(minor_of(release["version"]) for release in matrix["airflow"])


def cells(matrix: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    """Each cell's name and nox tags, from a matrix.toml that has not been validated."""
    for provider, entry in matrix["providers"].items():
        for minor in expand(matrix["tiers"][entry["tier"]], minors(matrix)):
            yield f"{provider}-{minor}", [provider, minor, entry["tier"]]


def sessions_named(argv: Sequence[str]) -> list[str]:
    """The sessions that a nox command line asks for."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-s", "-e", "--session", "--sessions", nargs="*", default=[], dest="names")
    names: list[str] = parser.parse_known_args(argv[1:])[0].names
    return names
