"""Reads the two sides of a file in which git has marked a merge conflict."""

import re

from leoflow_compat.errors import CompatError

_HUNK = re.compile(
    rb"^<{7}[^\n]*\n(?P<ours>.*?)(?:^\|{7}.*?)?^={7}\r?\n(?P<theirs>.*?)^>{7}[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)


class ConflictError(CompatError):
    """A file cannot be read until its merge conflict is resolved."""


def is_in(content: bytes) -> bool:
    return re.search(rb"^(<{7}|={7}|>{7})", content, re.MULTILINE) is not None


def sides(content: bytes) -> tuple[bytes, bytes]:
    return _HUNK.sub(rb"\g<ours>", content), _HUNK.sub(rb"\g<theirs>", content)
