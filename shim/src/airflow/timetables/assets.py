from typing import Any

from airflow.sdk.definitions.asset import AssetAll, BaseAsset
from airflow.timetables.base import Timetable


class AssetTriggeredTimetable(Timetable):
    asset_triggered = True

    def __init__(self, assets: Any, *, batch_asset_events: bool | None = None) -> None:
        self.asset_condition = assets if isinstance(assets, BaseAsset) else AssetAll(*assets)
        self.batch_asset_events = batch_asset_events


class PartitionedAssetTimetable(AssetTriggeredTimetable):
    def __init__(
        self,
        assets: Any,
        partition_mapper_config: dict[Any, Any] | None = None,
        default_partition_mapper: Any = None,
        *,
        batch_asset_events: bool | None = None,
    ) -> None:
        super().__init__(assets, batch_asset_events=batch_asset_events)
        self.partition_mapper_config = partition_mapper_config or {}
        self.default_partition_mapper = default_partition_mapper


class AssetOrTimeSchedule(AssetTriggeredTimetable):
    def __init__(
        self, *, assets: Any, timetable: Timetable, batch_asset_events: bool | None = None
    ) -> None:
        super().__init__(assets, batch_asset_events=batch_asset_events)
        self.timetable, self.can_be_scheduled = timetable, timetable.can_be_scheduled
        self.active_runs_limit = timetable.active_runs_limit


class AssetAndTimeSchedule(AssetOrTimeSchedule):
    asset_triggered, asset_gated = False, True
