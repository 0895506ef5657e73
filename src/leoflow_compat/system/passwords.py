"""Generates a run's passwords and keeps them out of everything that it writes."""

import base64
import re
import secrets
import threading
from urllib.parse import quote

# "%41" is there to become "A" if it is decoded twice.
PUNCTUATION = "p@:/#?%41%&+=;,!*()[]{}<>|^~$'\"\\ "
MASK = "***"
_SHORTEST_PIECE = 8


class Passwords:
    """A password's secret part is letters and digits, which quoting and escaping leave alone."""

    def __init__(self) -> None:
        self._forms: set[str] = set()
        self._mutex = threading.Lock()

    def plain(self) -> str:
        token = secrets.token_hex(12)
        self.hide(token)
        return token

    def punctuated(self) -> str:
        return PUNCTUATION + self.plain()

    def key(self) -> str:
        return base64.b64encode(self.plain().encode()).decode()

    def hide(self, secret: str) -> None:
        data = secret.encode()
        forms = {secret, quote(secret, safe="")}
        # In base64, as in an Authorization header, text has one of three alignments.
        for start in range(3):
            whole = data[start:][: (len(data) - start) // 3 * 3]
            if len(whole) >= _SHORTEST_PIECE:
                forms.add(base64.b64encode(whole).decode())
        # pytest shortens a long value to its start and its end.
        for size in range(_SHORTEST_PIECE, len(secret)):
            forms |= {secret[:size], secret[-size:]}
        with self._mutex:
            self._forms |= forms - {""}

    def scrub(self, text: str) -> str:
        with self._mutex:
            present = sorted((form for form in self._forms if form in text), key=len, reverse=True)
        return re.sub("|".join(map(re.escape, present)), MASK, text) if present else text
