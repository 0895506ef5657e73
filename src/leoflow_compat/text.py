"""Provider code writes the text in a result. Whatever it is written into, it stays text."""

import re

# What XML 1.0 forbids, and the other control characters, but for tab and newline.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With each control character spelt out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def clip(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[: size - 1]}…"


def log_line(text: str) -> str:
    """For the rest of a line in a log. Actions reads `::` at a line's start, and `##[` anywhere."""
    return "".join(each if each.isprintable() else " " for each in text).replace("##[", "## [")


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def last_lines(output: str, count: int = 12) -> str:
    return "\n".join(line[:300] for line in output.strip().splitlines()[-count:])


def first_lines(markdown: str, size: int) -> str:
    """The whole lines that fit in `size` bytes, and a note if there were more."""
    data = markdown.encode()
    if len(data) <= size:
        return markdown
    return data[:size].rpartition(b"\n")[0].decode() + "\n\n*The rest does not fit here.*\n"
