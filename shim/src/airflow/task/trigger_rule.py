from airflow._leoflow.enums import core_twin
from airflow.sdk.api.datamodels import _generated as sdk

TriggerRule = core_twin(sdk.TriggerRule, __name__)
