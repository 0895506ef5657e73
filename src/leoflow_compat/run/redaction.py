"""Results are published, so they hold no password and no path of this machine."""

import re
import sys
from pathlib import Path

from leoflow_compat.config.project import BUNDLE, PACKAGE, Project
from leoflow_compat.system.passwords import Passwords


class Redactor:
    def __init__(self, project: Project, scratch: Path, passwords: Passwords) -> None:
        self._passwords = passwords
        self._site = re.compile(rf"{re.escape(str(project.cache))}/\S+?/site-packages/")
        self._scratch = re.compile(rf"{re.escape(str(scratch))}(/[\w.-]+)?")
        self._folders = {
            project.cache: "<cache>/",
            project.server_cache: "<cache>/",
            PACKAGE: "leoflow_compat/",
            Path.home(): "~/",
            Path(sys.base_prefix): "<python>/",
            project.root: "",
            BUNDLE: "",
        }

    def log(self, text: str) -> str:
        return self._passwords.scrub(text)

    def result(self, text: str) -> str:
        text = self._scratch.sub("<scratch>", self._site.sub("", text))
        for path in sorted(self._folders, key=lambda path: -len(path.parts)):
            text = text.replace(f"{path}/", self._folders[path])
        return self._passwords.scrub(text).encode(errors="replace").decode()

    def error(self, text: str) -> str:
        """An index's URL may hold a token, so only the log keeps it."""
        return self.result(re.sub(r"https?://[^\s`)]+", "<URL>", text))
