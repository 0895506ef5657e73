"""The Jinja environment for template fields. It is sandboxed, also for native values."""

from collections.abc import Callable
from typing import Any

import jinja2
from jinja2 import nativetypes, sandbox


def _date_filter(show: Callable[[Any], str]) -> Callable[[Any], str | None]:
    return lambda value: None if value is None else show(value)


FILTERS = {
    "ds": _date_filter(lambda value: value.strftime("%Y-%m-%d")),
    "ds_nodash": _date_filter(lambda value: value.strftime("%Y%m%d")),
    "ts": _date_filter(lambda value: value.isoformat()),
    "ts_nodash": _date_filter(lambda value: value.strftime("%Y%m%dT%H%M%S")),
    "ts_nodash_with_tz": _date_filter(
        lambda value: value.isoformat().replace("-", "").replace(":", "")
    ),
}


class _Text(sandbox.SandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """As on Airflow, Python's internals are hidden, and other private names are not."""
        return not sandbox.is_internal_attribute(obj, attr)


class _Native(_Text, nativetypes.NativeEnvironment):
    template_class = nativetypes.NativeTemplate


def environment(dag: Any, *, native: bool, strict: bool = True) -> jinja2.Environment:
    """Without a DAG there are no template files. Unless `strict`, an unknown name is blank."""
    options: dict[str, Any] = {"cache_size": 0}
    if strict:
        options |= {"undefined": jinja2.StrictUndefined, "extensions": ["jinja2.ext.do"]}
    if dag:
        folders = [dag.folder, *(dag.template_searchpath or ())]
        options |= {
            "loader": jinja2.FileSystemLoader(folders, encoding="utf-8-sig"),
            "undefined": dag.template_undefined or jinja2.StrictUndefined,
            **(dag.jinja_environment_kwargs or {}),
        }
    env = (_Native if native else _Text)(**options)
    env.filters.update(FILTERS)
    if dag:
        env.globals.update(dag.user_defined_macros or {})
        env.filters.update(dag.user_defined_filters or {})
    return env
