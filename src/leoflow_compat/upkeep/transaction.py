"""A change to several files that happens whole or not at all."""

import contextlib
import secrets
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from leoflow_compat.system.storage import write_atomically


@contextlib.contextmanager
def applied(files: Mapping[Path, str | None]) -> Iterator[None]:
    """Write these files and remove those given None. If that or the block fails, undo it all."""
    token = secrets.token_hex(4)
    copies = {path: path.with_name(f".{path.name}.{token}.old") for path in files if path.exists()}
    folders = {folder for path in files for folder in path.parents if not folder.exists()}
    touched = []
    try:
        for path, copy in copies.items():
            shutil.copy2(path, copy)
        for path, text in files.items():
            touched.append(path)
            path.unlink() if text is None else write_atomically(path, text)
        yield
    except BaseException:
        # Renaming needs no space, so this works on a full disk too.
        for path in touched:
            if path in copies:
                copies[path].replace(path)
            elif path.is_file():
                path.unlink()
        for folder in sorted(folders, reverse=True):
            with contextlib.suppress(OSError):
                folder.rmdir()
        raise
    finally:
        for copy in copies.values():
            copy.unlink(missing_ok=True)
