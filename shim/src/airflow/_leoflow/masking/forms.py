"""The ways in which output spells a secret."""

import sys
from collections.abc import Iterator

# Bound now, as people's tests mock it.
from json import dumps
from urllib.parse import unquote_to_bytes


def forms_of(secret: str) -> set[bytes]:
    """Return the secret as it stands in plain text, a repr, JSON, or one of those in another."""
    texts = {secret}
    for _ in range(2):
        texts |= {escaped for text in texts for escaped in _escapes(text)}
    texts |= {text.replace(" ", "+") for text in texts}
    forms = set(map(_encode, texts))
    if not secret.isascii():
        forms.update(_in_other_encodings(secret))
    plain = _encode(secret)
    # A password is often stored encoded, as it stood in a URL.
    if len(decoded := unquote_to_bytes(plain)) >= min(len(secret), 5):
        forms.add(decoded)
    every_byte_encoded = b"%" + plain.hex("%").encode()
    return forms | {every_byte_encoded, every_byte_encoded.upper()}


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _escapes(text: str) -> Iterator[str]:
    yield dumps(text)[1:-1]
    yield dumps(text, ensure_ascii=False)[1:-1]
    # Whether repr() escapes a single quote depends on the rest of the string that holds it.
    for quoted in (
        repr(f'"{text}')[2:-1],
        ascii(f'"{text}')[2:-1],
        repr(_encode(f'"{text}'))[3:-1],
    ):
        yield quoted
        yield quoted.replace("\\'", "'")


def _in_other_encodings(secret: str) -> Iterator[bytes]:
    """A stream can be reconfigured at any time."""
    own = getattr(sys.__stdout__, "encoding", "utf-8")
    for encoding in (own, "utf-8", "ascii", "cp1252", "latin-1"):
        for errors in ("backslashreplace", "replace", "surrogateescape"):
            try:
                form = secret.encode(encoding, errors)
            except UnicodeError:
                continue
            if form.strip(b"? "):
                yield form
