"""Keeps a later upgrade by pip or uv from replacing the shim with real Airflow."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from leoflow_compat.dag.target import Target
from leoflow_compat.packages.lockfile import REAL_AIRFLOW, SHIM, from_file
from leoflow_compat.system.storage import write_atomically

_MARK = "# Set by `leoflow-compat install`, to keep the shim."
_OUR_PIP_SETTINGS = re.compile(r"\[install\]\nconstraint = \S+/share/leoflow/constraints\.txt\n")


def apply(target: Target, wheel_name: str) -> Iterator[str]:
    """Yields what the user must do, where a file of theirs is in the way."""
    wheel, file = target.home / wheel_name, target.home / "constraints.txt"
    refused = [f"{name}<0" for name in REAL_AIRFLOW]
    write_atomically(file, "\n".join([from_file(SHIM, wheel), *refused, ""]))
    # Both tools split the setting at spaces, which a URL does not have.
    url = file.as_uri()
    if not _set_for_pip(target.prefix / "pip.conf", url):
        yield f"To keep the shim when you run pip here, set PIP_CONSTRAINT={url}"
    _set_on_activation(target.prefix / "bin" / "activate", url)
    if not _set_for_uv(target.prefix, [f"{SHIM}=={target.installed[SHIM]}", *refused]):
        yield f"To keep the shim when you run uv here, activate it or set UV_CONSTRAINT={url}"


def _set_for_pip(settings: Path, url: str) -> bool:
    if settings.exists() and not _OUR_PIP_SETTINGS.fullmatch(_text(settings)):
        return False
    write_atomically(settings, f"[install]\nconstraint = {url}\n")
    return True


def _set_on_activation(script: Path, url: str) -> None:
    """A constraint of the user's own is left alone, and ours ends with `deactivate`."""
    start = "deactivate () {\n"
    if script.is_file() and start in (text := _text(script)):
        text = "".join(line for line in text.splitlines(keepends=True) if _MARK not in line)
        unset = (
            f"    if [ \"${{UV_CONSTRAINT-}}\" = '{url}' ]; then unset UV_CONSTRAINT; fi {_MARK}\n"
        )
        export = f'export UV_CONSTRAINT="${{UV_CONSTRAINT:-{url}}}" {_MARK}\n'
        write_atomically(script, f"{text.replace(start, start + unset, 1).rstrip()}\n{export}")


def _set_for_uv(prefix: Path, constraints: list[str]) -> bool:
    """uv has no settings for one environment, but finds `.venv` and uv.toml from the same folders.

    It reads only the nearest settings, so ours must not hide any, such as a private index.
    """
    settings = prefix.with_name("uv.toml")
    if prefix.name != ".venv":
        return False
    text = _text(settings) if settings.is_file() else ""
    line = f"constraint-dependencies = {json.dumps(constraints)} {_MARK}\n"
    if _MARK in text:
        lines = text.splitlines(keepends=True)
        write_atomically(settings, "".join(line if _MARK in each else each for each in lines))
    elif settings.exists() and "constraint-dependencies" not in text:
        write_atomically(settings, line + text)
    elif any(map(_has_uv_settings, settings.parents)):
        return False
    else:
        write_atomically(settings, line)
    return True


def _has_uv_settings(folder: Path) -> bool:
    pyproject = folder / "pyproject.toml"
    if pyproject.is_file() and "tool.uv" in _text(pyproject):
        return True
    own = folder / "uv.toml"
    is_users = own.is_file() and any(_MARK not in line for line in _text(own).splitlines())
    return is_users or (folder / "uv.lock").exists()


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")
