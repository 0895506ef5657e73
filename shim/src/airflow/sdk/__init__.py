"""The names that DAG authors import. airflow-stubs gives the same ones to type checkers."""

from airflow._leoflow.lazy import lazy_exports

__getattr__ = lazy_exports(
    __name__,
    {
        "airflow.sdk": "lineage timezone",
        "airflow.sdk.api.datamodels._generated": (
            "DagRunState TaskInstanceState TriggerRule WeightRule"
        ),
        "airflow.sdk.bases.branch": "BaseBranchOperator BranchMixIn",
        "airflow.sdk.bases.hook": "BaseHook",
        "airflow.sdk.bases.notifier": "BaseNotifier",
        "airflow.sdk.bases.operator": (
            "BaseAsyncOperator BaseOperator chain chain_linear cross_downstream"
        ),
        "airflow.sdk.bases.operatorlink": "BaseOperatorLink",
        "airflow.sdk.bases.resumablejobmixin": "ResumableJobMixin",
        "airflow.sdk.bases.sensor": "BaseSensorOperator PokeReturnValue",
        "airflow.sdk.bases.skipmixin": "SkipMixin",
        "airflow.sdk.bases.xcom": "BaseXCom",
        "airflow.sdk.configuration": "conf",
        "airflow.sdk.definitions.asset": (
            "Asset AssetAccessControl AssetAlias AssetAll AssetAny AssetWatcher"
        ),
        "airflow.sdk.definitions.asset.decorators": "asset",
        "airflow.sdk.definitions.asset.metadata": "Metadata",
        "airflow.sdk.definitions.callback": "AsyncCallback SyncCallback",
        "airflow.sdk.definitions.connection": "Connection",
        "airflow.sdk.definitions.context": ("Context get_current_context get_parsing_context"),
        "airflow.sdk.definitions.dag": "DAG dag",
        "airflow.sdk.definitions.deadline": (
            "BaseDeadlineReference DeadlineAlert DeadlineReference deadline_reference"
        ),
        "airflow.sdk.definitions.decorators": "result setup task task_group teardown",
        "airflow.sdk.definitions.edges": "EdgeModifier Label",
        "airflow.sdk.definitions.loop": "LoopDecision",
        "airflow.sdk.definitions.param": "Param ParamsDict",
        "airflow.sdk.definitions.partition_mappers": (
            "AllowedKeyMapper ChainMapper DayWindow FanOutMapper FixedKeyMapper HourWindow "
            "IdentityMapper MinimumCount MonthWindow PartitionMapper ProductMapper QuarterWindow "
            "RollupMapper SegmentWindow StartOfDayMapper StartOfHourMapper StartOfMonthMapper "
            "StartOfQuarterMapper StartOfWeekMapper StartOfYearMapper WaitForAll WeekWindow "
            "Window YearWindow"
        ),
        "airflow.sdk.definitions.retry_policy": (
            "ChainRetryPolicy ExceptionRetryPolicy RetryAction RetryDecision RetryPolicy RetryRule"
        ),
        "airflow.sdk.definitions.taskgroup": "TaskGroup",
        "airflow.sdk.definitions.template": "literal",
        "airflow.sdk.definitions.variable": "Variable",
        "airflow.sdk.definitions.xcom_arg": "XComArg",
        "airflow.sdk.execution_time": "macros",
        "airflow.sdk.execution_time.context": "NEVER_EXPIRE",
        "airflow.sdk.io.path": "ObjectStoragePath",
        "airflow.sdk.types": "TaskInstance",
        "airflow.timetables.assets": (
            "AssetAndTimeSchedule AssetOrTimeSchedule AssetTriggeredTimetable "
            "PartitionedAssetTimetable"
        ),
        "airflow.timetables.events": "EventsTimetable",
        "airflow.timetables.interval": ("CronDataIntervalTimetable DeltaDataIntervalTimetable"),
        "airflow.timetables.simple": "PartitionedAtRuntime",
        "airflow.timetables.trigger": (
            "CronPartitionTimetable CronTriggerTimetable DeltaTriggerTimetable "
            "MultipleCronTriggerTimetable"
        ),
    },
)
