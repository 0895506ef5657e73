"""The part of the shim that a verdict rests on."""

from collections.abc import Iterable, Mapping, Sequence

from leoflow_compat.packages.shim_source import ShimSource
from leoflow_compat.results.record import Record


class Reach(Record):
    paths: list[str]
    """What the cell loaded or looked for, as `ShimSource.digest_of` takes them."""
    digest: str

    @classmethod
    def for_paths(cls, paths: Iterable[str], shim: ShimSource) -> "Reach":
        ordered = sorted(set(paths))
        return cls(paths=ordered, digest=shim.digest_of(ordered))

    @classmethod
    def unpacked(cls, text: str, table: Sequence[str]) -> "Reach":
        """With the wrong `table` the digest fits no shim, so the verdict never wrongly holds."""
        digest, _, number = text.partition(":")
        bits = int(number, 16)
        paths = [path for place, path in enumerate(table) if bits >> place & 1]
        return cls(paths=paths, digest=digest)

    def packed(self, places: Mapping[str, int]) -> str:
        """A short form, in which each path is the bit at its place."""
        return f"{self.digest}:{sum(1 << places[path] for path in set(self.paths)):x}"

    def is_unchanged_in(self, shim: ShimSource) -> bool:
        return shim.digest_of(self.paths) == self.digest
