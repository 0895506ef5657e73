"""Airflow's masker, as providers and their tests use it."""

import functools
import logging
from typing import Any, TypeAlias

from airflow._leoflow import masking
from airflow._leoflow.masking import known, records, redaction
from airflow._leoflow.masking.filter_process.matcher import Matcher
from airflow._leoflow.masking.forms import forms_of
from airflow._leoflow.masking.names import SENSITIVE_PARTS as DEFAULT_SENSITIVE_FIELDS
from airflow._leoflow.masking.names import is_sensitive as should_hide_value_for_key
from airflow.sdk.log import mask_secret, redact

__all__ = [
    "DEFAULT_SENSITIVE_FIELDS",
    "Redactable",
    "Redacted",
    "SecretsMasker",
    "_secrets_masker",
    "mask_secret",
    "redact",
    "reset_secrets_masker",
    "should_hide_value_for_key",
]

Redactable: TypeAlias = str | dict[Any, Any] | tuple[Any, ...] | list[Any]
Redacted: TypeAlias = Redactable


class SecretsMasker(logging.Filter):
    """A masker with secrets of its own. It masks what it is handed, and not the task's output."""

    MAX_RECURSION_DEPTH = 5
    mask_secrets_in_logs = False

    def __init__(self) -> None:
        super().__init__()
        self.patterns: set[str] = set()
        self.replacer = Matcher()
        self.sensitive_variables_fields: list[str] = []

    @classmethod
    def enable_log_masking(cls) -> None:
        cls.mask_secrets_in_logs = True

    @classmethod
    def disable_log_masking(cls) -> None:
        cls.mask_secrets_in_logs = False

    @classmethod
    def is_log_masking_enabled(cls) -> bool:
        return cls.mask_secrets_in_logs

    def add_mask(self, secret: Any, name: str | None = None) -> None:
        for text in masking.texts_in(secret, name, self.should_hide_value_for_key):
            self.patterns.add(text)
            for form in forms_of(text):
                self.replacer.add(form)

    def reset_masker(self) -> None:
        self.patterns, self.replacer = set(), Matcher()

    def should_hide_value_for_key(self, name: object) -> bool:
        own = self.sensitive_variables_fields
        return should_hide_value_for_key(name) or any(part in str(name).lower() for part in own)

    def filter(self, record: logging.LogRecord) -> bool:
        if self.is_log_masking_enabled():
            records.mask_parts(record, self.replacer.mask_text)
        return True

    def redact(
        self,
        item: Any,
        name: str | None = None,
        max_depth: int | None = None,
        replacement: str = "***",
    ) -> Any:
        # Older subclasses override `_redact` without this parameter.
        options = {} if replacement == "***" else {"replacement": replacement}
        try:
            return self._redact(item, name, 0, max_depth or self.MAX_RECURSION_DEPTH, **options)
        except RecursionError:
            return redaction.FAILED

    def _redact(self, item: Any, name: Any, depth: int, max_depth: int, **options: str) -> Any:
        """OpenLineage overrides this, to reach into its own classes at every level."""
        if name and self.should_hide_value_for_key(name):
            return redaction.hide_all(item, **options)
        if isinstance(item, str):
            return self.replacer.mask_text(item, **options)
        return redaction.redact_members(
            item, lambda member, key: self._redact(member, key, depth + 1, max_depth, **options)
        )


class _TaskMasker(SecretsMasker):
    """The masker whose secrets are the task's."""

    def __init__(self) -> None:
        super().__init__()
        self.patterns, self.replacer = known.texts, known.matcher

    def add_mask(self, secret: Any, name: str | None = None) -> None:
        masking.add(secret, name)

    def reset_masker(self) -> None:
        known.forget()
        self.replacer = known.matcher


@functools.cache
def _secrets_masker() -> SecretsMasker:
    return _TaskMasker()


def reset_secrets_masker() -> None:
    _secrets_masker().reset_masker()
