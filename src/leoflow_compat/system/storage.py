"""Writes that are whole or absent, and digests of what is on disk."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from leoflow_compat.errors import CompatError, InfrastructureError

_LEAST_FREE_BYTES = 10**7


def write_atomically(path: Path, text: str) -> None:
    """Replace `path`. If that fails, what it held before is still there."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InfrastructureError(f"Cannot write {path}: {error.strerror}.") from error


def raise_if_full(*folders: Path) -> None:
    for folder in folders:
        if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
            raise InfrastructureError(f"The disk of {folder} is full. Free some space.")


def holds(path: Path, text: str) -> bool:
    return path.exists() and path.read_bytes() == text.encode()


def remove(*paths: Path) -> None:
    """Remove these files and folders, if they exist."""
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)


def digest(*values: object) -> str:
    text = json.dumps(values, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def digest_files(root: Path, paths: Iterable[Path]) -> str:
    """A digest of these files and folders that is the same in every checkout."""
    return digest(list(file_hashes(root, paths).items()))


def file_hashes(root: Path, paths: Iterable[Path]) -> dict[str, str]:
    """The hash of each file in these files and folders, by its path from `root`, in order."""
    starts = {path: str(path.relative_to(root)) for path in paths}
    names = (start + tail for path, start in starts.items() for tail in _files(path))
    ordered = sorted((name.removeprefix("./") for name in names), key=lambda name: name.split("/"))
    return {name: _hash(f"{root}/{name}") for name in ordered}


def _hash(path: str) -> str:
    with open(path, "rb", buffering=0) as file:
        return hashlib.sha256(file.read()).hexdigest()


def _files(path: Path) -> Iterable[str]:
    """What follows `path` in the path of each of its files. Making a Path of each is slow."""
    if not path.exists():
        raise CompatError(f"{path} is missing.")
    if path.is_file():
        yield ""
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if _is_source(name)]
        below = folder.removeprefix(str(path))
        yield from (f"{below}/{name}" for name in names if _is_source(name))


def _is_source(name: str) -> bool:
    return not name.startswith(".") and name != "__pycache__"
