from dataclasses import dataclass, field
from typing import Any

from airflow.sdk.definitions.asset import Asset, AssetAlias


@dataclass
class Metadata:
    asset: Asset
    extra: dict[str, Any] = field(default_factory=dict)
    alias: AssetAlias | None = None
