"""The evidence for each hook, operator and sensor class.

`check` imports this, so it uses the standard library alone.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

from leoflow_compat.config.lanes import Evidence
from leoflow_compat.text import plural

Kind = Literal["hook", "operator", "sensor"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Wording(NamedTuple):
    phrase: str
    """It follows a count."""
    sentence: str


LEVELS: dict[Evidence, Wording] = {
    "real server": Wording("on a real server", "A passing test ran it against a real server."),
    "in process": Wording(
        "in process", "A passing test ran it on a real engine that needs no server."
    ),
    "emulator": Wording(
        "on an emulator", "A passing test ran it against someone else's emulator of the service."
    ),
    "our own fake": Wording(
        "on our own fake", "A passing test ran it against a fake service that this project wrote."
    ),
    "unit tests": Wording("by unit tests", "A passing test ran it, with no service behind it."),
    "imports only": Wording("imported", "It imports, and no passing test ran it."),
    "does not import": Wording(
        "failing to import",
        "Its module does not import with the provider alone. It may need an optional extra.",
    ),
}
"""Strongest first."""


@dataclass(frozen=True)
class ClassEvidence:
    """What one cell showed of one class."""

    module: str
    name: str
    kind: Kind
    connection_types: tuple[str, ...]
    level: Evidence

    @property
    def path(self) -> str:
        return f"{self.module}.{self.name}"


@dataclass(frozen=True)
class ProviderClass:
    """What a provider's current verdicts show of one class."""

    provider: str
    module: str
    name: str
    kind: Kind
    connection_types: tuple[str, ...]
    levels: dict[str, Evidence]
    """By minor, oldest first. A minor is left out if no current verdict tells of the class."""

    @property
    def path(self) -> str:
        return f"{self.module}.{self.name}"


def strength(level: Evidence) -> int:
    return -list(LEVELS).index(level)


def strongest(found: Iterable[ClassEvidence]) -> list[ClassEvidence]:
    """Each class once, by path, with its strongest level and all of its connection types."""
    best: dict[str, ClassEvidence] = {}
    for each in found:
        known = best.get(each.path, each)
        types = tuple(sorted({*known.connection_types, *each.connection_types}))
        stronger = max(known, each, key=lambda one: strength(one.level))
        best[each.path] = replace(stronger, connection_types=types)
    return [best[path] for path in sorted(best)]


def line(classes: Iterable[ProviderClass], minor: str, kind: Kind | None = None) -> str:
    """Such as "1 hook on an emulator, 61 by unit tests, 12 imported", or empty.

    With no `kind`, it tells of the hooks; of a provider that has none, of the next kind.
    """
    counts = Counter((each.kind, each.levels[minor]) for each in classes if minor in each.levels)
    for noun in [kind] if kind else KINDS:
        parts: list[str] = []
        for level, wording in LEVELS.items():
            if count := counts[noun, level]:
                parts.append(f"{count if parts else plural(count, noun)} {wording.phrase}")
        if parts:
            return ", ".join(parts)
    return ""
