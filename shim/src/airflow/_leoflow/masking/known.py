"""The secrets that this process has read."""

from airflow._leoflow.masking import filters, records
from airflow._leoflow.masking.filter_process.matcher import Matcher
from airflow._leoflow.masking.forms import forms_of

texts: set[str] = set()
matcher = Matcher()


def add(text: str) -> None:
    """Mask a text in the task's output and in log records, from when this returns."""
    if text in texts:
        return
    forms = forms_of(text)
    filters.mask(list(forms))
    for form in forms:
        matcher.add(form)
    records.guard(mask_text)
    # Only now may another thread return early.
    texts.add(text)


def mask_text(text: str, replacement: str = "***") -> str:
    return matcher.mask_text(text, replacement)


def forget() -> None:
    """Start afresh in this process, as tests do. A filter never forgets."""
    global matcher
    matcher = Matcher()
    texts.clear()
