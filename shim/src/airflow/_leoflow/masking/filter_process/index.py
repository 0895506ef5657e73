"""Tells which of many byte strings occur in a text, in one pass over the text."""

# Up to this many, a search for each is quicker than a pass for all.
_FEW = 10
# Ruling needles out by their bytes pays once the text has this many bytes for each.
_LONG_TEXT = 256


class _WordTable:
    """Needles by their machine words.

    Wherever a needle of two words less a byte lies in a text, it covers one aligned word of the
    text. So only those are looked up, which a set does without running any Python.
    """

    def __init__(self, width: int) -> None:
        self.shortest = 2 * width - 1
        self.needles: list[bytes] = []
        self._width = width
        self._words: set[int] = set()
        self._owners: dict[int, list[bytes]] = {}

    def add(self, needle: bytes) -> None:
        # Secrets of one kind share their start more often than their end.
        end = needle[-self.shortest :]
        for word in {self._split(end[offset:])[0] for offset in range(self._width)}:
            self._owners.setdefault(word, []).append(needle)
            self._words.add(word)
        self.needles.append(needle)

    def candidates(self, text: bytes) -> list[bytes]:
        words = self._words.intersection(self._split(text))
        return list({needle for word in words for needle in self._owners[word]}) if words else []

    def _split(self, text: bytes) -> memoryview:
        whole = memoryview(text)[: len(text) - len(text) % self._width]
        return whole.cast("Q") if self._width == 8 else whole.cast("I")


class Index:
    """A set of needles that only grows, so one thread may search while another adds."""

    def __init__(self) -> None:
        self._needles: list[bytes] = []
        self._tables = (_WordTable(8), _WordTable(4))
        self._short: list[bytes] = []
        self._alphabet: frozenset[int] = frozenset()

    def add(self, needle: bytes) -> None:
        self._alphabet = self._alphabet.union(needle)
        self._needles.append(needle)
        for table in self._tables:
            if len(needle) >= table.shortest:
                table.add(needle)
                return
        self._short.append(needle)

    def search(self, text: bytes) -> list[bytes]:
        is_cheap = len(self._needles) <= (_FEW if len(text) < _LONG_TEXT else 3)
        candidates = self._needles if is_cheap else self._candidates(text)
        return [needle for needle in candidates if needle in text]

    def _candidates(self, text: bytes) -> list[bytes]:
        absent = b""
        if len(text) >= _LONG_TEXT * len(self._needles):
            absent = bytes(byte for byte in self._alphabet if byte not in text)
        candidates = _without(absent, self._short)
        for table in self._tables:
            possible = _without(absent, table.needles)
            candidates = candidates + (table.candidates(text) if len(possible) > _FEW else possible)
        return candidates


def _without(absent: bytes, needles: list[bytes]) -> list[bytes]:
    if not absent:
        return needles
    return [needle for needle in needles if needle.translate(None, absent) == needle]
