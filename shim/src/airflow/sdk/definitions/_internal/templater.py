import logging
import os
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from airflow.sdk.definitions._internal.mixins import ResolveMixin

log = logging.getLogger(__name__)


class LiteralValue(ResolveMixin):
    """A template field's value that is not rendered."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LiteralValue) and other.value == self.value

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return f"LiteralValue(value={self.value!r})"

    def resolve(self, context: Any) -> Any:
        return self.value


class Templater:
    """Renders the attributes that `template_fields` names, in place.

    Providers override the private methods too, so each has Airflow's name and is called when
    Airflow would call it.
    """

    template_fields: Collection[str] = ()
    template_ext: Sequence[str] = ()

    def get_template_env(self, dag: Any = None) -> Any:
        from airflow._leoflow.jinja import environment

        dag = dag or getattr(self, "_dag", None)
        # The `dag` in the runner's context has only an id.
        dag = dag if hasattr(dag, "get_template_env") else None
        native = getattr(self, "render_template_as_native_obj", None)
        if dag and native is None:
            return dag.get_template_env(force_sandboxed=False)
        return environment(dag, native=bool(native), strict=bool(dag) or native is not None)

    def prepare_template(self) -> None:
        """Subclasses use this to change a template that has been read from its file."""

    def resolve_template_files(self) -> None:
        """Replace the names of template files with their text, unrendered."""
        for name in self.template_fields if self.template_ext else ():
            value = getattr(self, name, None)
            if isinstance(value, list):
                value[:] = map(self._source, value)
            elif self._names_file(value):
                setattr(self, name, self._source(value))
        self.prepare_template()

    def render_template(
        self, content: Any, context: Any, jinja_env: Any = None, seen_oids: set[int] | None = None
    ) -> Any:
        seen = set() if seen_oids is None else seen_oids
        if id(content) in seen:
            return content
        env = jinja_env or self.get_template_env()

        def render(item: Any) -> Any:
            return self.render_template(item, context, env, seen)

        if self._names_file(content):
            return self._render(self._with_loader(env, content).get_template(content), context)
        if isinstance(content, str):
            return self._render(env.from_string(content), context)
        if hasattr(type(content), "_with_rendered_text"):
            return content._with_rendered_text(lambda t: self._render(env.from_string(t), context))
        if not isinstance(content, os.PathLike) and getattr(content, "resolve", None):
            return content.resolve(context)
        if isinstance(content, dict):
            return {key: render(value) for key, value in content.items()}
        if isinstance(content, tuple) and hasattr(content, "_fields"):
            return type(content)(*map(render, content))
        for container in (list, tuple, set):
            if isinstance(content, container):
                return container(map(render, content))
        self._render_nested_template_fields(content, context, env, seen)
        return content

    def _render(self, template: Any, context: Any, dag: Any = None) -> Any:
        return template.render(context or {})

    def _render_nested_template_fields(
        self, value: Any, context: Any, jinja_env: Any, seen_oids: set[int]
    ) -> None:
        if id(value) not in seen_oids and hasattr(value, "template_fields"):
            seen_oids.add(id(value))
            fields = value.template_fields
            self._do_render_template_fields(value, fields, context, jinja_env, seen_oids)

    def _do_render_template_fields(
        self,
        parent: Any,
        template_fields: Iterable[str],
        context: Any,
        jinja_env: Any,
        seen_oids: set[int],
    ) -> None:
        owner = getattr(self, "task_id", type(parent).__name__)
        for name in template_fields:
            if not hasattr(parent, name):
                kind = type(parent).__name__
                raise AttributeError(f"{name!r} is a template field, but {kind} does not have it.")
            if _is_empty(value := getattr(parent, name)):
                continue
            try:
                if callable(value):
                    value = value(context=context, jinja_env=jinja_env)
                else:
                    value = self.render_template(value, context, jinja_env, seen_oids)
            except Exception as error:
                log.error("Cannot render the field %r of %r: %s", name, owner, error)
                raise
            setattr(parent, name, value)

    def _names_file(self, value: object) -> bool:
        return isinstance(value, str) and value.endswith(tuple(self.template_ext))

    def _source(self, value: Any) -> Any:
        """A file that cannot be read keeps its name, as an earlier task may yet write it."""
        if not self._names_file(value):
            return value
        try:
            env = self._with_loader(self.get_template_env(), value)
            return env.loader.get_source(env, value)[0]
        except (OSError, TypeError, ValueError) as error:
            log.warning("The template file %r cannot be read yet: %r", value, error)
            return value

    @staticmethod
    def _with_loader(env: Any, file: str) -> Any:
        if env.loader is None:
            raise TypeError(
                f"The template file {file!r} is looked for beside a DAG; there is none."
            )
        return env


def _is_empty(value: object) -> bool:
    try:
        return not value
    except Exception:  # A data frame has no truth value, and each library raises its own error.
        return False
