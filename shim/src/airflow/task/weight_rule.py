from airflow._leoflow.enums import core_twin
from airflow.sdk.api.datamodels import _generated as sdk

WeightRule = core_twin(sdk.WeightRule, __name__)
