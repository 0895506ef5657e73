"""Where the site sends a reader for the command and for the manual."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from leoflow_compat.errors import CompatError


@dataclass(frozen=True)
class Repository:
    url: str | None = None
    files: str | None = None
    """What goes before a file's path in a link: an address, or the way from the site's top."""

    @classmethod
    def find(cls, root: Path, site: Path, url: str | None = None) -> "Repository":
        """The one given, else the one that Actions is running, else the clone around the site."""
        parts = [os.environ.get(f"GITHUB_{name}", "") for name in ("SERVER_URL", "REPOSITORY")]
        if url := url or (all(parts) and "/".join(parts)) or None:
            # It goes into a command that people paste.
            if not re.fullmatch(r"https?://[\w.:-]+(/[\w.~-]+)+/?", url, re.ASCII):
                raise CompatError(f'"{url}" must look like https://github.com/owner/repository.')
            url = url.rstrip("/").removesuffix(".git")
            return cls(url, f"{url}/blob/HEAD/")
        if (root / "docs/tutorial.md").exists() and site.resolve().is_relative_to(root):
            return cls(None, f"{quote(os.path.relpath(root, site.resolve()))}/")
        return cls()

    def link(self, path: str, root: str) -> str | None:
        """For a page from which `root` leads to the site's top."""
        return self.files and f"{'' if self.url else root}{self.files}{path}"
