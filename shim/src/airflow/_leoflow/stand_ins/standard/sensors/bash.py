from airflow._leoflow.outline import OperatorOutline
from airflow.sdk.bases.sensor import BaseSensorOperator


class BashSensor(OperatorOutline, BaseSensorOperator): ...
