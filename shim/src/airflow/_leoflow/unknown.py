"""Values that exist only when a task runs, as the parser sees them."""

from collections.abc import Callable
from typing import Any

# The parser sets this. Nothing else ever makes an unknown value.
make: Callable[[str], Any] | None = None


class Unknown:
    """Base of the parser's placeholders."""
