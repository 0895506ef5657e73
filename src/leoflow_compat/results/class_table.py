"""The published classes of one provider: a file of tab-separated values, with a class a line.

`check` imports this, so it uses the standard library alone.
"""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from leoflow_compat.config import grid
from leoflow_compat.config.document import read_text
from leoflow_compat.config.lanes import Evidence
from leoflow_compat.errors import CompatError
from leoflow_compat.results.classes import KINDS, LEVELS, ClassEvidence, ProviderClass, strongest

FOLDER = "classes"
HEADER = "module\tclass\tkind\tconnection types\tevidence\tnot current\n"
_KINDS = {str(kind): kind for kind in KINDS}
_LEVELS = {str(level): level for level in LEVELS}
ByCell = dict[str, list[ClassEvidence]]
"""A cell is named without its provider, as in "3.3" and "3.3-sweep"."""


@dataclass(frozen=True)
class ClassTable:
    provider: str
    current: ByCell = field(default_factory=dict)
    not_current: ByCell = field(default_factory=dict)
    """Of verdicts that are stale or were not repeated. It is kept as they may come back."""

    @classmethod
    def parse(cls, provider: str, text: str) -> "ClassTable":
        """A damaged line is left out. The support record's digests tell which cells lack it."""
        table = cls(provider)
        for text_line in text.splitlines():
            try:
                module, name, kind, types, *columns = next(csv.reader([text_line], "excel-tab"))
                identity = (module, name, _KINDS[kind], tuple(types.split()))
                for cells, column in zip((table.current, table.not_current), columns, strict=True):
                    for cell, level in _parse_column(column):
                        cells.setdefault(cell, []).append(ClassEvidence(*identity, level))
            except (ValueError, KeyError, csv.Error):
                continue
        return table

    def render(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, "excel-tab", lineterminator="\n")
        columns = [_by_path(self.current), _by_path(self.not_current)]
        for each in self._classes():
            identity = (each.module, each.name, each.kind, " ".join(each.connection_types))
            # With no tab at the end of a line, an editor that trims lines does no harm.
            writer.writerow([*identity, *(_column(column[each.path]) or "-" for column in columns)])
        return HEADER + text.getvalue()

    def classes(self) -> list[ProviderClass]:
        """Those that a current verdict tells of, each with its strongest level on each minor."""
        by_minor: ByCell = defaultdict(list)
        for cell, found in self.current.items():
            by_minor[cell.partition("-")[0]] += found
        levels: dict[str, dict[str, Evidence]] = defaultdict(dict)
        for minor in grid.in_order(by_minor):
            for each in strongest(by_minor[minor]):
                levels[each.path][minor] = each.level
        return [
            ProviderClass(self.provider, c.module, c.name, c.kind, c.connection_types, own)
            for c in self._classes()
            if (own := levels.get(c.path))
        ]

    def _classes(self) -> list[ClassEvidence]:
        cells = sorted((self.current | self.not_current).items())
        return strongest(each for _, found in cells for each in found)


def path(reports: Path, provider: str) -> Path:
    return reports / FOLDER / f"{provider}.tsv"


def load(reports: Path, provider: str) -> list[ProviderClass]:
    """A provider's published classes, without reading the support record."""
    file = path(reports, provider)
    text = read_text(file) if file.exists() else HEADER
    if not text.startswith(HEADER) or "\n<<<<<<<" in text:
        raise CompatError(f"{file} is damaged. `leoflow-compat report` writes it again.")
    return ClassTable.parse(provider, text).classes()


def _by_path(cells: ByCell) -> dict[str, list[tuple[str, Evidence]]]:
    found = defaultdict(list)
    for cell in sorted(cells):
        for each in cells[cell]:
            found[each.path].append((cell, each.level))
    return found


def _column(found: Sequence[tuple[str, Evidence]]) -> str:
    """Such as "emulator: 3.3 3.4; imports only: 3.3-sweep"."""
    cells = {level: [cell for cell, own in found if own == level] for level in LEVELS}
    return "; ".join(f"{level}: {' '.join(names)}" for level, names in cells.items() if names)


def _parse_column(text: str) -> Iterator[tuple[str, Evidence]]:
    for part in text.split("; ") if text != "-" else ():
        level, _, cells = part.partition(": ")
        yield from ((cell, _LEVELS[level]) for cell in cells.split())
