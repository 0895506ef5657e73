"""Words the failure of a program from what it printed."""

import re

from leoflow_compat.text import last_lines

# Python, Node and Java all indent their stack frames.
_FRAME = re.compile(r"\s|$|Traceback \(most recent call last\)")
_EXCEPTION = re.compile(r"(Caused by: )?[\w.]*(Error|Exception)\b")
_LOGGED_ERROR = re.compile(r"\b(error|fatal|panic)\b", re.IGNORECASE)


def with_reason(headline: str, output: str) -> str:
    """The first line of the message stands alone, so it ends in the program's own reason."""
    said = [line for line in output.strip().splitlines() if not _FRAME.match(line)]
    if not said:
        return f"{headline}. It said nothing."
    # The last exception is the one that ended it; errors logged after the first follow from that.
    reasons = [*filter(_EXCEPTION.match, reversed(said)), *filter(_LOGGED_ERROR.search, said)]
    reason = last_lines((reasons or said[-1:])[0])
    return f"{headline}: {reason}\n{last_lines(output)}"
