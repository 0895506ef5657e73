from airflow.sdk.lineage import AssetLineageInfo as AssetLineageInfo
from airflow.sdk.lineage import HookLineage as HookLineage
from airflow.sdk.lineage import HookLineageCollector as HookLineageCollector
from airflow.sdk.lineage import HookLineageReader as HookLineageReader
from airflow.sdk.lineage import NoOpCollector as NoOpCollector
from airflow.sdk.lineage import get_hook_lineage_collector as get_hook_lineage_collector
