"""Reads the variables that a DAG file is given while it loads."""

import io
from collections.abc import Iterable
from pathlib import Path

from leoflow_compat.config.document import read_text
from leoflow_compat.errors import CompatError


def read(paths: Iterable[Path]) -> dict[str, str]:
    """A later file wins. Values are taken as they stand: `$NAME` is not expanded."""
    variables = {}
    for path in paths:
        from dotenv.parser import parse_stream

        for key, value, (text, line), error in parse_stream(io.StringIO(read_text(path))):
            if error or (key and value is None) or "\0" in text or "=" in (key or ""):
                line += text[: -len(text.lstrip())].count("\n")
                # The line is not shown, as it may hold a secret.
                raise CompatError(f"{path}:{line}: expected NAME=value.")
            if key and value is not None:
                variables[key] = value
    return variables
