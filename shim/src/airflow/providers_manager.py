"""Finds the installed providers through their entry points."""

import functools
import logging
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from airflow.sdk.module_loading import import_string


class ProviderInfo(NamedTuple):
    version: str
    data: dict[str, Any]


class DialectInfo(NamedTuple):
    name: str
    dialect_class_name: str
    provider_name: str


class HookInfo(NamedTuple):
    hook_class_name: str
    connection_id_attribute_name: str
    package_name: str
    hook_name: str
    connection_type: str
    connection_testable: bool


class _Hooks(Mapping[Any, HookInfo]):
    """Hooks by connection type. Each is imported only when it is looked up."""

    def __init__(self) -> None:
        self._declared = {
            entry["connection-type"]: (package, entry["hook-class-name"])
            for package, entry in _entries("connection-types")
        }

    def __getitem__(self, conn_type: Any) -> HookInfo:
        package, class_name = self._declared[conn_type]
        hook = import_string(class_name)
        name = getattr(hook, "hook_name", hook.__name__)
        testable = hasattr(hook, "test_connection")
        return HookInfo(class_name, hook.conn_name_attr, package, name, conn_type, testable)

    def __contains__(self, conn_type: object) -> bool:
        return conn_type in self._declared

    def __iter__(self) -> Iterator[str]:
        return iter(self._declared)

    def __len__(self) -> int:
        return len(self._declared)


class ProvidersManager:
    @property
    def providers(self) -> dict[str, ProviderInfo]:
        return _providers()

    @property
    def hooks(self) -> Mapping[Any, HookInfo]:
        return _Hooks()

    @property
    def dialects(self) -> dict[str, DialectInfo]:
        return {
            entry["dialect-type"]: DialectInfo(
                entry["dialect-type"], entry["dialect-class-name"], package
            )
            for package, entry in _entries("dialects")
        }

    @property
    def provider_configs(self) -> list[tuple[str, dict[str, Any]]]:
        return [(name, p.data["config"]) for name, p in _providers().items() if "config" in p.data]

    @property
    def filesystem_module_names(self) -> list[str]:
        return sorted(str(module) for _, module in _entries("filesystems"))

    @property
    def asset_factories(self) -> dict[str, Any]:
        entries = (entry for _, entry in _entries("asset-uris") if entry.get("factory"))
        return {s: import_string(entry["factory"]) for entry in entries for s in entry["schemes"]}

    @property
    def queue_class_names(self) -> list[str]:
        return sorted(str(name) for _, name in _entries("queues"))

    def initialize_providers_queues(self) -> None:
        """Nothing is left to do: each property reads the providers when it is asked."""

    def find_task_decorator(self, name: str) -> Any:
        """Return what a provider declares for `@task.<name>`, or None."""
        declared = {entry["name"]: entry["class-name"] for _, entry in _entries("task-decorators")}
        return import_string(declared[name]) if name in declared else None


def _entries(section: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for package, provider in _providers().items():
        for entry in provider.data.get(section) or ():
            yield package, entry


@functools.cache
def _providers() -> dict[str, ProviderInfo]:
    from importlib.metadata import entry_points

    found = {}
    for entry_point in entry_points(group="apache_airflow_provider"):
        try:
            data = entry_point.load()()
        except Exception as error:
            # One broken provider must not take the others' hooks with it.
            logging.getLogger(__name__).warning("Cannot load %s: %s", entry_point.value, error)
            continue
        version = entry_point.dist.version if entry_point.dist else ""
        found[data["package-name"]] = ProviderInfo(version, data)
    return dict(sorted(found.items()))
