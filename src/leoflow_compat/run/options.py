"""What the user asks of a run."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Options:
    reuse: bool = False
    """Keep a passing result whose inputs are all unchanged."""
    fresh: bool = False
    """Run the reference again too."""
    reference: bool = False
    pytest_args: Sequence[str] = ()
    jobs: int | None = None
    """Cells at once. With none, one a core."""
