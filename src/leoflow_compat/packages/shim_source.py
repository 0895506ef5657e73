"""The shim's source as it was at one moment, and digests of the whole and of its parts."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from leoflow_compat.system.storage import digest, file_hashes

EVERYTHING = "/"
# The import hook asks whether a stand-in's file exists, which no cell can record.
_STAND_INS = "airflow/_leoflow/stand_ins/"
# A cell records nothing here, as these files are the providers'.
_PROVIDERS = "airflow/providers/"


class ShimSource:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        hashes = file_hashes(folder, [folder / "pyproject.toml", folder / "src"])
        self.digest = digest(list(hashes.items()))
        self._pyproject = hashes.pop("pyproject.toml")
        self._files = {path.removeprefix("src/"): value for path, value in hashes.items()}
        self._folders = {str(each) for path in self._files for each in PurePosixPath(path).parents}
        self._in_every_part = digest(
            self._pyproject,
            [path for path in self._files if path.startswith(_STAND_INS)],
            self._state(_PROVIDERS),
        )

    def digest_of(self, paths: Iterable[str]) -> str:
        """Changes when what is at one of these paths is edited, added or removed.

        A path starts below src/. It names a file, a module without its suffix, or, with a slash
        at its end, all that a folder holds.
        """
        return digest(self._in_every_part, {path: self._state(path) for path in paths})

    def _state(self, path: str) -> object:
        if path.endswith("/"):
            prefix = path.removeprefix(EVERYTHING)
            return {name: value for name, value in self._files.items() if name.startswith(prefix)}
        candidates = (path, f"{path}.py", f"{path}/__init__.py")
        # A folder with no __init__.py can be imported too.
        return [*map(self._files.get, candidates), path in self._folders]
