"""Masks output that arrives in pieces, with the same result wherever it was cut."""

from .matcher import Matcher

# A web token's span starts this far into its match.
_CONTEXT = len("eyJ")


class MaskedStream:
    """Each method returns the masked output that may be passed on."""

    def __init__(self) -> None:
        self._matcher = Matcher()
        # The start of the data has been passed on, and is kept to recognise what it began.
        self._data = b""
        self._passed = 0
        self._ends_masked = False

    @property
    def held(self) -> bytes:
        return self._data[self._passed :]

    @property
    def holds_part_of_a_word(self) -> bool:
        return self._data[: self._passed][-1:].isalnum()

    def add(self, form: bytes) -> None:
        # Each line of a secret is a secret too, so no finished line needs to wait for the next.
        if b"\n" not in form:
            self._matcher.add(form)

    def feed(self, data: bytes) -> bytes:
        """Take more output, and hold back its unfinished line."""
        self._data += data
        settled = self._line_start()
        return self._release(settled, settled)

    def settle(self) -> bytes:
        """Hold back no more than what could be the start of a secret."""
        start = self._line_start()
        settled = start + self._matcher.open_end(self._data[start:])
        return self._release(settled, settled)

    def flush(self) -> bytes:
        """Hold back nothing. If this did cut a secret, its rest is still masked."""
        return self._release(len(self._data), self._line_start())

    def _line_start(self) -> int:
        earliest = max(len(self._data) - self._matcher.reach, 0)
        return max(self._data.rfind(b"\n", earliest) + 1, earliest)

    def _release(self, until: int, settled: int) -> bytes:
        """Pass on the data before `until`. No match that starts before `settled` is unfinished."""
        data, position = self._data, self._passed
        pieces: list[bytes] = []
        for start, end in self._matcher.spans(data):
            if start < until and end > position:
                if start >= position or not self._ends_masked:
                    pieces += data[position:start], b"***"
                position, self._ends_masked = end, True
        if position < until:
            pieces.append(data[position:until])
            position, self._ends_masked = until, False
        dropped = max(settled - _CONTEXT, 0)
        self._data, self._passed = data[dropped:], position - dropped
        return b"".join(pieces)
