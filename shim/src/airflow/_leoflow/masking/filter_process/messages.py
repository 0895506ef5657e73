"""What the task sends a filter, on a pipe that its threads, forks and signal handlers all share.

Each line is short enough to be written atomically, and names the message that it belongs to.
"""

DRAIN = b"\n"
# POSIX makes a write of up to 512 bytes atomic.
_PART = 448


def encode(name: str, forms: list[bytes]) -> list[bytes]:
    """Return the lines of a message. The last has no content."""
    text = ",".join(form.hex() for form in forms)
    parts = [text[start : start + _PART] for start in range(0, len(text), _PART)]
    return [f"{name} {part}\n".encode() for part in (*parts, "")]


class Decoder:
    def __init__(self) -> None:
        self.drains = 0
        """How many requests to drain are unanswered."""
        self._unfinished = ""
        self._parts: dict[str, list[str]] = {}

    def feed(self, data: bytes) -> list[bytes]:
        """Return the forms of the messages that this data completes."""
        forms: list[bytes] = []
        *lines, self._unfinished = (self._unfinished + data.decode()).split("\n")
        for line in lines:
            name, _, part = line.partition(" ")
            if not name:
                self.drains += 1
            elif part:
                self._parts.setdefault(name, []).append(part)
            elif name in self._parts:
                forms += map(bytes.fromhex, "".join(self._parts.pop(name)).split(","))
        return forms
