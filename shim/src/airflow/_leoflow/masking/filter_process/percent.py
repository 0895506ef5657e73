"""Percent-encoding as encoders do it: of any symbols, and of no letter, digit or `-_.`."""

PLAIN = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_."
_SYMBOLS_TO_SPACES = bytes(byte if byte in PLAIN else 32 for byte in range(256))
# A URL in a URL in a URL is encoded three times.
_ESCAPES = (b"%%2525%02x", b"%%25%02x", b"%%%02x")


def spellings(byte: int) -> list[bytes]:
    """Return the ways to write a byte, longest first."""
    escapes = [] if byte in PLAIN else [escape % byte for escape in _ESCAPES]
    return [*(case for escape in escapes for case in {escape, escape.upper()}), bytes([byte])]


class Form:
    """A text to be found, with what all its spellings have in common."""

    def __init__(self, text: bytes) -> None:
        is_encoded_already = len(text) >= 15 and not text[::3].strip(b"%")
        runs = [text] if is_encoded_already else text.translate(_SYMBOLS_TO_SPACES).split(b" ")
        self.text = text
        self.anchor = max(runs, key=len)
        self.reach = len(text) + len("%25254") * (len(runs) - 1)
        """The length of its longest spelling."""
        self._lead = runs[0]

    def unfinished_start(self, data: bytes) -> int:
        """Return where a spelling starts that the data's end cuts short, or else that end."""
        earliest = len(data)
        for first in self._lead[:1] or (self.text[0], *b"%"):
            start = max(len(data) - self.reach, -1)
            while (start := data.find(first, start + 1, earliest)) >= 0:
                if self.follow(data, start)[1]:
                    earliest = start
        return earliest

    def follow(self, data: bytes, start: int) -> tuple[int | None, bool]:
        """Return where a spelling from `start` ends, and whether the data's end cuts one short."""
        if (lead := data[start : start + len(self._lead)]) != self._lead:
            return None, self._lead.startswith(lead)
        positions, is_cut_short = {start + len(lead)}, False
        for index in range(len(lead), len(self.text)):
            reached, byte = set(), self.text[index]
            for position in positions:
                is_escape = data.startswith(b"%", position)
                for spelling in spellings(byte) if is_escape else [bytes([byte])]:
                    if (piece := data[position : position + len(spelling)]) == spelling:
                        reached.add(position + len(piece))
                    elif spelling.startswith(piece):
                        is_cut_short = True
            if not (positions := reached):
                break
        return max(positions, default=None), is_cut_short
