"""The searches that need `re`: for percent-encoded secrets and for JSON Web Tokens."""

import functools
import re

from .percent import spellings

# What follows `eyJ`, which is `{"` in base64. Without the dot it is the task's own base64.
WEB_TOKEN = re.compile(rb"eyJ([\w-]{10,1000}\.[\w.-]{1,15000})")


@functools.cache
def encoded(form: bytes) -> re.Pattern[bytes]:
    choices = (b"|".join(map(re.escape, spellings(byte))) for byte in form)
    return re.compile(b"".join(b"(?:%b)" % choice for choice in choices))
