"""Puts an Airflow release into the text of matrix.toml, keeping its comments and layout."""

import codecs

import tomlkit
from packaging.version import Version
from tomlkit.items import AoT, Table, Whitespace

from leoflow_compat.config.grid import minor_of
from leoflow_compat.config.matrix import Airflow

_BOM = codecs.BOM_UTF8.decode()


def with_release(text: str, release: Airflow) -> str:
    document = tomlkit.parse(text.removeprefix(_BOM).replace("\r\n", "\n").rstrip("\n") + "\n")
    entries = document.setdefault("airflow", [])
    fields = {"version": release.version, "released": release.released}
    if same := [each for each in entries if minor_of(each["version"]) == release.minor]:
        same[0].update(fields)
    else:
        place = sum(Version(each["version"]) < Version(release.version) for each in entries)
        entry = tomlkit.table() if isinstance(entries, AoT) else tomlkit.inline_table()
        entry.update(fields)
        entries.insert(place, entry)
        if isinstance(entry, Table):
            _space(entries[place - 1] if place else None, entry)
    edited = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")
    return _BOM * text.startswith(_BOM) + edited


def _space(before: Table | None, entry: Table) -> None:
    """tomlkit keeps the comments that introduce a table at the end of the one before it."""
    if before is None:
        entry.add(tomlkit.nl())
        return
    body = before.value.body
    after_keys = max(number for number, (key, _) in enumerate(body) if key) + 1
    blanks = (n for n in range(after_keys, len(body)) if isinstance(body[n][1], Whitespace))
    cut = next(blanks, len(body))
    entry.value.body.extend(body[cut:])
    del body[cut:]
    entry.trivia.indent = "\n"
