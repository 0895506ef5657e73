"""Sends log records to the task's output, as Airflow does, whatever other handlers they have."""

import functools
import logging
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

RECORD_FIELDS = frozenset(
    vars(logging.LogRecord("", 0, "", 0, "", (), None)).keys() | {"asctime", "message"}
)
# These log each request, with its URL, at INFO.
_QUIET_LOGGERS = ("httpx", "httpx2")

if TYPE_CHECKING:
    _Adapter = logging.LoggerAdapter[logging.Logger]
else:
    _Adapter = logging.LoggerAdapter


def _at_level(level: int, **defaults: Any) -> Callable[..., None]:
    def method(self: "TaskLogger", /, *args: Any, **fields: Any) -> None:
        self._emit(level, args, defaults | fields)

    return method


class TaskLogger(_Adapter):
    """A standard logger that can also be called as structlog's, with fields of any name."""

    debug = _at_level(logging.DEBUG)
    info = msg = _at_level(logging.INFO)
    warning = warn = _at_level(logging.WARNING)
    error = _at_level(logging.ERROR)
    exception = _at_level(logging.ERROR, exc_info=True)
    critical = fatal = _at_level(logging.CRITICAL)

    def log(self, /, *args: Any, **fields: Any) -> None:
        self._emit(args[0] if args else fields.pop("level"), args[1:], fields)

    def bind(self, /, **fields: Any) -> "TaskLogger":
        return self.new(**{**(self.extra or {}), **fields})

    def new(self, /, **fields: Any) -> "TaskLogger":
        return TaskLogger(self.logger, fields)

    def unbind(self, *keys: str) -> "TaskLogger":
        return self.new(**{k: v for k, v in (self.extra or {}).items() if k not in keys})

    try_unbind = unbind

    def isEnabledFor(self, level: int) -> bool:
        # dictConfig disables the loggers that exist, but does not know of Airflow's.
        self.logger.disabled = False
        return self.logger.isEnabledFor(level)

    is_enabled_for = isEnabledFor
    get_effective_level = _Adapter.getEffectiveLevel

    def __getattr__(self, name: str) -> Any:
        if name == "logger" or name.startswith("__"):
            raise AttributeError(name)
        if name.startswith("a") and name[1:] in vars(TaskLogger):
            return functools.partial(_call_async, getattr(self, name[1:]))
        return getattr(self.logger, name)

    def _emit(self, level: int, args: tuple[Any, ...], fields: dict[str, Any]) -> None:
        if not self.isEnabledFor(level):
            return
        fields = {**(self.extra or {}), **fields}
        event, *values = args or [fields.pop("event" if "event" in fields else "msg", "")]
        options: dict[str, Any] = {key: fields.pop(key, None) for key in ("exc_info", "stack_info")}
        # A record names the line that logged it, which is two frames up.
        options["stacklevel"] = fields.pop("stacklevel", 1) + 2
        if isinstance(extra := fields.get("extra"), dict):
            options["extra"] = {k: v for k, v in extra.items() if k not in RECORD_FIELDS}
        if fields or not isinstance(event, str):
            from airflow._leoflow.masking.redaction import hide_sensitive_fields

            event = hide_sensitive_fields(event)
            for key, value in fields.items():
                hidden = hide_sensitive_fields({key: value})
                field = f" {key}={hidden[key] if isinstance(hidden, dict) else hidden}"
                event = f"{event}{field.replace('%', '%%') if values else field}"
        self.logger.log(level, event, *values, **options)


async def _call_async(method: Callable[..., None], /, *args: Any, **fields: Any) -> None:
    method(*args, **fields | {"stacklevel": fields.get("stacklevel", 1) + 1})


@functools.cache
def task_logger(name: str) -> TaskLogger:
    return TaskLogger(logging.getLogger(name), {})


class _TaskOutput(logging.Handler):
    """Leoflow shows stdout as information and stderr as errors."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            line = self.format(record) + "\n"
            if "eyJ" in line:  # A web token is masked even if no secret was read.
                from airflow._leoflow.masking import known

                line = known.mask_text(line)
            if record.levelno >= logging.ERROR:
                _write(line, sys.stderr, sys.__stderr__, 2)
            else:
                _write(line, sys.stdout, sys.__stdout__, 1)
        except Exception:
            self.handleError(record)


def _write(line: str, current: Any, original: Any, descriptor: int) -> None:
    """A stream that the task has redirected holds its data, so the line goes past it."""
    stream = current if current is original or _leads_to(current, descriptor) else original
    try:
        stream.write(line)
    except (AttributeError, RuntimeError, ValueError):
        # The stream is closed, cannot encode the line, or was interrupted by a signal handler.
        with open(descriptor, "wb", closefd=False) as file:
            file.write(line.encode(errors="backslashreplace"))
    else:
        stream.flush()


def _leads_to(stream: Any, *descriptors: int) -> bool:
    if type(stream).__module__ == "_pytest.capture":
        return True
    try:
        return stream.fileno() in descriptors
    except (AttributeError, OSError, ValueError):
        return False


def _needs_showing(logger: logging.Logger, record: logging.LogRecord) -> bool:
    """Only a handler on the output, or a logger that keeps its records to itself, prevents it."""
    for handler in logger.handlers:
        on_output = _leads_to(getattr(handler, "stream", None), 1, 2)
        if on_output and record.levelno >= handler.level and handler.filter(record):
            return False
    return not logger.parent or (logger.propagate and _needs_showing(logger.parent, record))


def _show_every_record() -> None:
    """A handler on the root logger would stop basicConfig, and dictConfig would remove it."""
    output, call_handlers = _TaskOutput(), logging.Logger.callHandlers
    output.setFormatter(logging.Formatter("%(levelname)s [%(name)s] %(message)s"))

    def call_and_show(self: logging.Logger, record: logging.LogRecord) -> None:
        if self.hasHandlers():
            call_handlers(self, record)
            if not _needs_showing(self, record):
                return
        output.handle(record)

    logging.Logger.callHandlers = call_and_show  # type: ignore[method-assign]


def _only_when_asked(basic_config: Callable[..., None]) -> Callable[..., None]:
    """`logging.info()` calls basicConfig by itself, which would move every later line to stderr."""

    @functools.wraps(basic_config)
    def wrapper(**options: Any) -> None:
        if sys._getframe(1).f_globals is not vars(logging):
            basic_config(**options)

    return wrapper


def configure() -> None:
    """Show records from INFO up."""
    name = os.environ.get("AIRFLOW__LOGGING__LOGGING_LEVEL", "").strip().upper()
    level = logging.getLevelName(name or "INFO")
    if not isinstance(level, int):
        raise ValueError(f"AIRFLOW__LOGGING__LOGGING_LEVEL is {name!r}, which is no logging level")
    _show_every_record()
    logging.basicConfig = _only_when_asked(logging.basicConfig)
    logging.getLogger("airflow").setLevel(level)
    if logging.root.level == logging.WARNING:
        logging.root.setLevel(level)
    for logger in map(logging.getLogger, _QUIET_LOGGERS):
        logger.setLevel(logger.level or logging.WARNING)
