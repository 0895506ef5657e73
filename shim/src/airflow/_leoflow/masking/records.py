"""Masks log records. The logging classes are wrapped, so no handler can be added too late."""

import contextlib
import functools
import logging
from collections.abc import Callable

from airflow._leoflow.logs import RECORD_FIELDS
from airflow._leoflow.masking.redaction import FAILED, hide_sensitive_fields

MaskText = Callable[[str], str]


@functools.cache
def guard(mask_text: MaskText) -> None:
    call_handlers, format_record = logging.Logger.callHandlers, logging.Handler.format

    def masked_call(self: logging.Logger, record: logging.LogRecord) -> None:
        # Logging never raises into its caller. The handler reports a record that cannot be
        # formatted, on stderr, which is masked.
        try:
            record.msg = hide_sensitive_fields(record.msg)
            if (args := hide_sensitive_fields(record.args)) is FAILED:
                record.msg, args = f"{record.msg} {FAILED}", ()
            record.args = args
        except Exception:
            record.msg, record.args = FAILED, ()
        # The task's own output formats a record. Another handler may read any part of it.
        if self.hasHandlers():
            mask_parts(record, mask_text)
        call_handlers(self, record)

    def masked_format(self: logging.Handler, record: logging.LogRecord) -> str:
        text = format_record(self, record)
        return mask_text(text) if isinstance(text, str) else text

    logging.Logger.callHandlers = masked_call  # type: ignore[method-assign]
    logging.Handler.format = masked_format  # type: ignore[method-assign]


def mask_parts(record: logging.LogRecord, mask_text: MaskText) -> None:
    for mask in (_mask_message, _mask_exception, _mask_attributes):
        with contextlib.suppress(Exception):
            mask(record, mask_text)


def _mask_message(record: logging.LogRecord, mask_text: MaskText) -> None:
    try:
        message = record.getMessage()
    except Exception:
        message = f"{record.msg} {record.args}"
    # A mapping may hold more than the message shows.
    unshown = str(record.args) if isinstance(record.args, dict) else ""
    if (masked := mask_text(message)) != message or mask_text(unshown) != unshown:
        record.msg, record.args = masked, ()


def _mask_exception(record: logging.LogRecord, mask_text: MaskText) -> None:
    """The exception itself is left alone, as the task may still need what it says."""
    if record.exc_info:
        text = logging.Formatter().formatException(record.exc_info)
        if (masked := mask_text(text)) != text:
            record.exc_info, record.exc_text = None, masked


def _mask_attributes(record: logging.LogRecord, mask_text: MaskText) -> None:
    attributes = vars(record)
    names = (attributes.keys() - RECORD_FIELDS) | {"exc_text", "stack_info"}
    given = {name: attributes[name] for name in names if attributes[name] is not None}
    for name, value in hide_sensitive_fields(given).items():
        text = str(value)
        attributes[name] = value if (masked := mask_text(text)) == text else masked
