"""Finds what is wrong with a cron expression. It accepts whatever Airflow's croniter does."""

import re
from typing import NamedTuple

PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@quarterly": "0 0 1 */3 *",
    "@yearly": "0 0 1 1 *",
}
_ALIASES = {*PRESETS, "@midnight", "@annually"} - {"@quarterly"}
_ITEM = re.compile(r"(\*|\w+?)(?:-(\w+))?(?:/([0-9]+))?")


class _Field(NamedTuple):
    name: str
    least: int
    most: int
    # Values other than numbers: names, the last day, the nearest weekday, the n-th weekday.
    words: str = ""


_DAY = "(0?[1-9]|[12][0-9]|3[01])"
_WEEKDAY = "sun|mon|tue|wed|thu|fri|sat"
_FIELDS = (
    _Field("minute", 0, 59),
    _Field("hour", 0, 23),
    _Field("day", 1, 31, rf"\?|l|lw|{_DAY}w|w{_DAY}"),
    _Field("month", 1, 12, "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"),
    _Field("weekday", 0, 7, rf"\?|{_WEEKDAY}|l[0-7]|([0-7]|{_WEEKDAY})(-\w+)?#[1-5]"),
    _Field("second", 0, 59),
    _Field("year", 1970, 2099),
)


def fault(expression: str) -> str | None:
    texts = expression.lower().split()
    if len(texts) == 1 and texts[0] in _ALIASES:
        return None
    if not 5 <= len(texts) <= len(_FIELDS):
        return "it needs five fields: minute, hour, day, month and weekday"
    for field, text in zip(_FIELDS, texts, strict=False):
        if not all(_is_item(item, field) for item in text.split(",")):
            return f"its {field.name} is {text!r}, and must be from {field.least} to {field.most}"
    return None


def _is_item(item: str, field: _Field) -> bool:
    if _is_value(item, field) or re.fullmatch(r"r(\(\d+-\d+\))?(/\d+)?", item):
        return True
    if not (parts := _ITEM.fullmatch(item)):
        return False
    first, last, step = parts.groups()
    # croniter lets a range of days or months end in 0, and run from 0 to 0.
    if last == "0" and field.least == 1:
        first, last = "1" if first == "0" else first, "1"
    ends = [first, last] if last else [] if first == "*" else [first]
    return all(_is_value(end, field) for end in ends) and int(step or 1) > 0


def _is_value(text: str, field: _Field) -> bool:
    if text.isdecimal():
        return field.least <= int(text) <= field.most
    return bool(text and re.fullmatch(field.words, text))
