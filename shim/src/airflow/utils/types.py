import enum

from airflow._leoflow.enums import core_twin
from airflow.sdk.api.datamodels import _generated as sdk
from airflow.sdk.definitions._internal.types import NOTSET as NOTSET
from airflow.sdk.definitions._internal.types import ArgNotSet as ArgNotSet

DagRunType = core_twin(sdk.DagRunType, __name__, BACKFILL="BACKFILL_JOB")


class DagRunTriggeredByType(enum.Enum):
    CLI = "cli"
    OPERATOR = "operator"
    REST_API = "rest_api"
    UI = "ui"
    TEST = "test"
    TIMETABLE = "timetable"
    ASSET = "asset"
    BACKFILL = "backfill"
