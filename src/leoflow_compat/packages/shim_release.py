"""Which release a shim's source is, if any. shim/releases.toml lists them."""

from collections.abc import Mapping, Sequence
from datetime import date

from leoflow_compat.config.document import read_text, read_toml
from leoflow_compat.config.project import BUNDLE
from leoflow_compat.errors import CompatError
from leoflow_compat.packages.shim_source import ShimSource
from leoflow_compat.system.storage import digest, digest_files, write_atomically

FILE = "releases.toml"


class ShimRelease:
    def __init__(self, source: ShimSource, extras: Mapping[str, Sequence[str]]) -> None:
        folder = source.folder
        self._own_list = folder / FILE
        # A copy of the shim that has no list of its own may still be one of the bundled releases.
        bundled = BUNDLE / "shim" / FILE
        self._list = bundled if bundled.exists() and not self._own_list.exists() else self._own_list
        listed = read_toml(self._list).get("release", []) if self._list.exists() else []
        # All that goes into a wheel, but for the minor.
        self.digest = digest(source.digest, digest_files(folder, folder.glob("README.md")), extras)
        try:
            self._numbers: dict[str, int] = {each["source"]: int(each["number"]) for each in listed}
        except (KeyError, TypeError, ValueError):
            raise CompatError(
                f"{self._list}: each [[release]] needs a number and a source."
            ) from None
        if len(set(self._numbers.values())) < len(self._numbers):
            raise CompatError(f"{self._list}: two releases have the same number. Remove the later.")

    @property
    def is_made(self) -> bool:
        return self.digest in self._numbers

    @property
    def name(self) -> str:
        """The wheel's local version. An edit sorts between the last release and the next."""
        if self.is_made:
            return f"leoflow.{self._numbers[self.digest]}"
        return f"leoflow.{self._last}.src{self.digest[:8]}"

    def make(self, today: date) -> None:
        """List this source as the next release."""
        number = self._last + 1
        entry = f'[[release]]\nnumber = {number}\ndate = {today}\nsource = "{self.digest}"\n'
        earlier = f"{read_text(self._list)}\n" if self._list.exists() else ""
        write_atomically(self._own_list, earlier + entry)
        self._numbers[self.digest] = number

    @property
    def _last(self) -> int:
        return max(self._numbers.values(), default=0)
