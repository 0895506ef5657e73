"""Reads the TOML that people write, and words their mistakes."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomli

from leoflow_compat.errors import CompatError

if TYPE_CHECKING:
    from pydantic import ValidationError
    from pydantic_core import ErrorDetails

MAX_BYTES = 5_000_000
MAX_DEPTH = 50


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CompatError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise CompatError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise CompatError(f"{path}: {error.strerror}.") from None


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    too_deep = CompatError(f"{path}: lists and tables are nested more than {MAX_DEPTH} deep.")
    try:
        document = tomli.loads(text)
    except RecursionError:
        raise too_deep from None
    except tomli.TOMLDecodeError as error:
        line = text.split("\n")[error.lineno - 1].strip()[:200]
        raise CompatError(
            f"{path}: not valid TOML: {error}:\n  {line}\n"
            'Text and versions go in straight quotes, as in "3.2.2".'
        ) from None
    if _is_deeper(document, MAX_DEPTH):
        raise too_deep
    return document


def _is_deeper(value: object, depth: int) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    return isinstance(value, list) and (not depth or any(_is_deeper(v, depth - 1) for v in value))


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the near names, or else the first known ones."""
    names = list(dict.fromkeys(known))
    if near := difflib.get_close_matches(word.lower(), names, n=3):
        return f"Did you mean {' or '.join(near)}?"
    return f"Choose from: {', '.join(names[:25]) or 'none are defined'}."


def known_minor(minor: str, minors: Collection[str]) -> str:
    if minor not in minors:
        raise CompatError(f'matrix.toml has no minor "{minor}". {suggest(minor, minors)}')
    return minor


def explain(error: ValidationError, where: object, keys: Iterable[str] = ()) -> str:
    """One line a mistake: the place, the key and the fix. `keys` are offered for a typo."""
    known = list(keys)
    return "\n".join(
        f"{where}: {dotted(detail['loc'])}: {_fix(detail, known)}" for detail in error.errors()
    )


def dotted(location: Sequence[str | int]) -> str:
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location)
    return "".join(parts).lstrip(".") or "top level"


def _fix(detail: ErrorDetails, keys: list[str]) -> str:
    kind, value = detail["type"], detail["input"]
    if kind == "extra_forbidden":
        near = difflib.get_close_matches(str(detail["loc"][-1]).lower(), keys, n=1)
        return "unknown key. " + (f"Did you mean {near[0]}?" if near else "Remove it.")
    if kind == "missing":
        return "this key is required. Add it."
    if kind == "string_type" and isinstance(value, float):
        return f'TOML read this as the number {value}. Put it in quotes, as in "3.10".'
    if kind == "list_type" and isinstance(value, str):
        return f'must be a list. Write ["{value}"].'
    return detail["msg"].removeprefix("Value error, ").rstrip(".") + "."
