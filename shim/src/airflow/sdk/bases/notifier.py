from collections.abc import Generator
from typing import Any

from airflow._leoflow.task_context import completed
from airflow.sdk.definitions._internal.logging_mixin import LoggingMixin
from airflow.sdk.definitions._internal.templater import Templater


class BaseNotifier(LoggingMixin, Templater):
    """A callback that renders its template fields, then sends a message."""

    def __init__(self, context: Any = None) -> None:
        super().__init__()
        self.context = context or {}
        self.resolve_template_files()

    def render_template_fields(self, context: Any, jinja_env: Any = None) -> None:
        env = jinja_env or self.get_template_env(context.get("dag"))
        filled = completed(context, None)
        self._do_render_template_fields(self, self.template_fields, filled, env, set())

    def notify(self, context: Any) -> None:
        raise NotImplementedError

    async def async_notify(self, context: Any) -> None:
        raise NotImplementedError

    def __call__(self, *args: Any) -> None:
        """It takes a context, or the arguments that Airflow 2 gave to an SLA's callback."""
        names = ("dag", "task_list", "blocking_task_list", "blocking_tis")
        context = args[0] if len(args) == 1 else dict(zip(names, args, strict=False))
        self.notify(self._prepared(context))

    def __await__(self) -> Generator[Any, None, None]:
        return self.async_notify(self._prepared(self.context)).__await__()

    def _update_context(self, context: Any) -> Any:
        """A notifier's templates can refer to its other fields."""
        context.update({name: getattr(self, name) for name in self.template_fields})
        return context

    def _prepared(self, context: Any) -> Any:
        self._update_context(context)
        self.render_template_fields(context)
        return context
