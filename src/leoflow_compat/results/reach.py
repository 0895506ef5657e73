"""The part of the shim that a verdict rests on."""

from collections.abc import Iterable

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

    def is_unchanged_in(self, shim: ShimSource) -> bool:
        return shim.digest_of(self.paths) == self.digest
