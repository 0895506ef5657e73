from collections.abc import Sequence
from typing import Any, NoReturn

from airflow._leoflow.requirements import absent
from airflow.sdk.bases.operator import BaseOperator

_OPTIONS = {
    "endpoint": None,
    "method": "POST",
    "data": None,
    "headers": None,
    "http_conn_id": "http_default",
    "auth_type": None,
    "deferrable": False,
    "extra_options": None,
    "log_response": False,
    "pagination_function": None,
    "request_kwargs": None,
    "response_check": None,
    "response_filter": None,
    "retry_args": None,
    "tcp_keep_alive": True,
    "tcp_keep_alive_count": 20,
    "tcp_keep_alive_idle": 120,
    "tcp_keep_alive_interval": 30,
    "warn_on_non_idempotent": True,
}


class HttpOperator(BaseOperator):
    """Describes a request, which Leoflow 0.0 sends itself. `execute` needs the provider."""

    template_fields: Sequence[str] = ("endpoint", "data", "headers", "http_conn_id")

    def __init__(self, **kwargs: Any) -> None:
        for name, default in _OPTIONS.items():
            setattr(self, name, kwargs.pop(name, kwargs["default_args"].get(name, default)))
        for name in ("data", "headers", "extra_options", "request_kwargs"):
            setattr(self, name, getattr(self, name) or {})
        super().__init__(**kwargs)

    @classmethod
    def _keywords(cls) -> set[str]:
        return {*_OPTIONS, *(super()._keywords() or ())}

    def execute(self, context: Any) -> NoReturn:
        raise absent("airflow.providers.http")
