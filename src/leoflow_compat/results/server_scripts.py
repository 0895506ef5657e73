"""Finds the files of smoke/_servers that a cell uses."""

import re
from collections.abc import Iterable
from pathlib import Path

FOLDER = "_servers"
_MENTION = re.compile(rf"{FOLDER}(?:[/.]| import )([\w-]+)")
_IMPORT = re.compile(r"^\s*(?:from\s+\.?(\w+)|(?:from\s+\.\s+)?import\s+([\w., ]+))", re.MULTILINE)


def used(folder: Path, texts: Iterable[str]) -> list[Path]:
    """What `texts` name in `folder`, and what those scripts import or name in turn."""
    beside = [path for path in folder.glob("[!.]*") if path.name != "__pycache__"]
    text = "\n".join(texts)
    # A service that is given the folder itself may use any of it.
    if re.search(rf"/{FOLDER}/?['\"]", text):
        return sorted(beside)
    named = set(_MENTION.findall(text))
    found = [path for path in beside if path.name.partition(".")[0] in named]
    for path in found:
        text = "\n".join(sources(path))
        imported = set(re.findall(r"\w+", " ".join(map(" ".join, _IMPORT.findall(text)))))
        found += [
            other
            for other in beside
            if other not in found
            and (other.stem in imported or re.search(rf"['\"/]{re.escape(other.name)}['\"/]", text))
        ]
    return sorted(found)


def sources(path: Path) -> list[str]:
    """The text of this file, or of the Python files in this folder."""
    files = [path] if path.is_file() else sorted(path.rglob("*.py"))
    return [file.read_text("utf-8", errors="replace") for file in files]
