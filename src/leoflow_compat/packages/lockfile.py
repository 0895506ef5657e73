"""Pins, and the files in locks/ that hold them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from leoflow_compat.config.document import read_text
from leoflow_compat.errors import CompatError
from leoflow_compat.system.storage import digest

SHIM = "apache-airflow"
REAL_AIRFLOW = ("apache-airflow-core", "apache-airflow-task-sdk")
HEADING = "# Written by `nox -s lock`."
_SOURCE = "# Resolved from: "
_TESTS_HEADING = "# Only the tests need these."
_PIN = re.compile(r"([\w.-]+)\s*==\s*([\w.+!-]+)")

Pins = dict[str, str]
"""Names and their versions; for a package from a file or a repository, "@ " and its URL."""


def pinned(pins: Mapping[str, str]) -> list[str]:
    return [f"{name}{' ' if pin[0] == '@' else '=='}{pin}" for name, pin in sorted(pins.items())]


def from_file(name: str, wheel: Path) -> str:
    """A requirement that only this wheel can meet, whatever else asks for the name."""
    return f"{name} @ {wheel.as_uri()}"


@dataclass(frozen=True)
class Lockfile:
    user: Pins
    """What a user of the provider has installed."""
    tests: Pins
    source: str = ""

    @property
    def pins(self) -> Pins:
        return {**self.user, **self.tests}

    @property
    def digest(self) -> str:
        return digest(self.user, self.tests)

    @property
    def has_files(self) -> bool:
        """Whether a pin is a file or a repository, whose content the digest does not cover."""
        return any(pin.startswith("@") for pin in self.pins.values())

    def unlike(self, other: "Lockfile") -> list[str]:
        """This lock's releases of the packages that `other` pins differently."""
        theirs = other.pins
        return pinned(
            {name: pin for name, pin in self.pins.items() if theirs.get(name, pin) != pin}
        )

    def render(self) -> str:
        heading = [HEADING, _SOURCE + self.source]
        return "\n".join(
            [*heading, *pinned(self.user), "", _TESTS_HEADING, *pinned(self.tests), ""]
        )


def read_lockfile(path: Path) -> Lockfile:
    user: Pins = {}
    tests: Pins = {}
    section, source = user, ""
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
        if line == _TESTS_HEADING:
            section = tests
        elif line.startswith(_SOURCE):
            source = line.removeprefix(_SOURCE)
        elif text := line.partition("#")[0].strip():
            if not (pin := _PIN.fullmatch(text)):
                raise CompatError(f"{path}:{number}: expected name==version, not {text[:80]}")
            if (name := canonicalize_name(pin[1])) in user or name in tests:
                raise CompatError(f"{path}:{number}: {name} is pinned twice. Keep one line.")
            section[name] = pin[2]
    return Lockfile(user, tests, source)
