"""Hook lineage. Airflow discards it unless a plugin reads it, and Leoflow loads no plugins.

So the collector of a task keeps nothing. The one that keeps entries is for people's own tests.
"""

import json
from collections import Counter
from typing import Any

import attrs

from airflow.sdk.definitions._internal.logging_mixin import LoggingMixin

MAX_COLLECTED_ASSETS = 100
MAX_COLLECTED_EXTRA = 200


@attrs.define
class AssetLineageInfo:
    asset: Any
    count: int
    context: Any


@attrs.define
class ExtraLineageInfo:
    key: str
    value: Any
    count: int
    context: Any


@attrs.define
class HookLineage:
    inputs: list[AssetLineageInfo] = attrs.field(factory=list)
    outputs: list[AssetLineageInfo] = attrs.field(factory=list)
    extra: list[ExtraLineageInfo] = attrs.field(factory=list)


class HookLineageCollector(LoggingMixin):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._inputs: dict[str, Any] = {}
        self._outputs: dict[str, Any] = {}
        # common-compat reads these two, and patches a collector that lacks the first.
        self._extra: dict[str, Any] = {}
        self._extra_counts: Counter[str] = Counter()

    def create_asset(
        self,
        *,
        scheme: str | None = None,
        uri: str | None = None,
        name: str | None = None,
        group: str | None = None,
        asset_kwargs: dict[str, Any] | None = None,
        asset_extra: dict[str, Any] | None = None,
    ) -> Any:
        from airflow.providers_manager import ProvidersManager
        from airflow.sdk.definitions.asset import Asset

        if uri or name:
            given: dict[str, Any] = {"uri": uri, "name": name, "group": group, "extra": asset_extra}
            return Asset(**{key: value for key, value in given.items() if value})
        try:
            factory = ProvidersManager().asset_factories[scheme or ""]
            return factory(**asset_kwargs or {}, extra=asset_extra)
        except Exception:
            # Lineage is a side note to a hook's work, and must not fail it.
            return None

    def add_input_asset(self, context: Any, *args: Any, **asset: Any) -> None:
        self._add(self._inputs, context, args, asset)

    def add_output_asset(self, context: Any, *args: Any, **asset: Any) -> None:
        self._add(self._outputs, context, args, asset)

    def add_extra(self, context: Any, key: str, value: Any) -> None:
        if key and value and len(self._extra) < MAX_COLLECTED_EXTRA:
            identity = _identity(key, value, context)
            self._extra.setdefault(identity, (key, value, context))
            self._extra_counts[identity] += 1

    @property
    def collected_assets(self) -> HookLineage:
        extra = [
            ExtraLineageInfo(key, value, self._extra_counts[identity], context)
            for identity, (key, value, context) in self._extra.items()
        ]
        return HookLineage([*self._inputs.values()], [*self._outputs.values()], extra)

    @property
    def has_collected(self) -> bool:
        return bool(self._inputs or self._outputs or self._extra)

    def _add(self, found: dict[str, Any], context: Any, args: Any, named: dict[str, Any]) -> None:
        order = ("scheme", "uri", "name", "group", "asset_kwargs", "asset_extra")
        named |= zip(order, args, strict=False)
        if len(found) < MAX_COLLECTED_ASSETS and (asset := self.create_asset(**named)):
            identity = _identity(asset.uri, asset.extra, context)
            found.setdefault(identity, AssetLineageInfo(asset, 0, context)).count += 1


class NoOpCollector(HookLineageCollector):
    def _discard(self, *_: Any, **__: Any) -> None: ...

    add_input_asset = add_output_asset = add_extra = _discard


class HookLineageReader(LoggingMixin):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.lineage_collector = get_hook_lineage_collector()

    def retrieve_hook_lineage(self) -> HookLineage:
        return self.lineage_collector.collected_assets


_collector = NoOpCollector()


def get_hook_lineage_collector() -> HookLineageCollector:
    return _collector


def _identity(name: str, details: Any, context: Any) -> str:
    return json.dumps([name, details, id(context)], sort_keys=True, default=str)
