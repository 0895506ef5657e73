import re

from airflow.sdk.definitions._internal.logging_mixin import LoggingMixin as LoggingMixin


def remove_escape_codes(text: str) -> str:
    """Drop a terminal's control sequences, such as those for colours."""
    return re.sub("\x1b[@-_][0-?]*[ -/]*[@-~]", "", text)
