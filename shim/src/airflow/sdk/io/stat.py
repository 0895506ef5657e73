import stat
from typing import Any

_MODES = {"file": stat.S_IFREG, "directory": stat.S_IFDIR}


class stat_result(dict[str, Any]):
    """What a file system says of a file, also under the names that `os.stat` has."""

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("st_"):
            raise AttributeError(name)
        modified = self.get("LastModified")
        derived = {
            "st_mode": stat.S_IFLNK if self.get("isLink") else _MODES.get(self.get("type", ""), 0),
            "st_mtime": modified.timestamp() if modified else 0,
        }
        return self.get(name.removeprefix("st_"), derived.get(name, 0))
