"""Finds the forms of secrets in output, as they are or percent-encoded."""

from .index import Index
from .percent import PLAIN, Form

_LONGEST_WEB_TOKEN = 16384
# A pattern is slow to compile, so only the start of a long form gets one.
_LONGEST_PATTERN = 64
# A search for one byte is fifty times quicker than one for three.
_PERCENT, _DOT, _J = b"%.J"

Span = tuple[int, int]


class Matcher:
    """Data with a `%` is searched for anchors first, and other data for the forms themselves."""

    def __init__(self) -> None:
        self.reach = _LONGEST_WEB_TOKEN
        """No match is longer than this."""
        self._forms: dict[bytes, Form] = {}
        self._forms_by_anchor: dict[bytes, list[Form]] = {}
        self._texts, self._anchors = Index(), Index()

    def add(self, text: bytes) -> None:
        if text in self._forms:
            return
        form = Form(text)
        forms = self._forms_by_anchor.setdefault(form.anchor, [])
        forms.append(form)
        if forms[0] is form:
            self._anchors.add(form.anchor)
        if _PERCENT not in text:
            self._texts.add(text)
        self.reach = max(self.reach, form.reach)
        self._forms[text] = form

    def mask_text(self, text: str, replacement: str = "***") -> str:
        data = text.encode("utf-8", "surrogatepass")
        if not (spans := self.spans(data)):
            return text
        starts = [0, *(end for _, end in spans)]
        ends = [*(start for start, _ in spans), len(data)]
        pieces = (data[start:end] for start, end in zip(starts, ends, strict=True))
        return replacement.join(piece.decode("utf-8", "surrogatepass") for piece in pieces)

    def spans(self, data: bytes) -> list[Span]:
        """Return where the secrets are, in order. Those that overlap make one span."""
        found: list[Span] = []
        if _PERCENT in data:
            for anchor in self._anchors.search(data):
                for form in self._forms_by_anchor[anchor]:
                    found += _plain(anchor, data) if form.text == anchor else _encoded(form, data)
        else:
            for text in self._texts.search(data):
                found += _plain(text, data)
        if _J in data and _DOT in data and b"eyJ" in data:
            from .patterns import WEB_TOKEN

            found += (match.span(1) for match in WEB_TOKEN.finditer(data))
        return _merge(found) if found else found

    def open_end(self, data: bytes) -> int:
        """Return where the end starts that more data could turn into a secret, or a longer one."""
        token = data.find(b"eyJ", len(data.rstrip(PLAIN)))
        starts = [form.unfinished_start(data) for form in self._forms.values()]
        return min([*starts, len(data) if token < 0 else token])


def _plain(form: bytes, data: bytes) -> list[Span]:
    spans, start = [], -1
    while (start := data.find(form, start + 1)) >= 0:
        spans.append((start, start + len(form)))
    return spans


def _encoded(form: Form, data: bytes) -> list[Span]:
    from .patterns import encoded

    spans, start, search = [], -1, encoded(form.text[:_LONGEST_PATTERN]).search
    while match := search(data, start + 1):
        start = match.start()
        end = match.end() if len(form.text) <= _LONGEST_PATTERN else form.follow(data, start)[0]
        if end:
            spans.append((start, end))
    return spans


def _merge(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged
