from airflow._leoflow.outline import OperatorOutline
from airflow.sdk.bases.sensor import BaseSensorOperator


class DateTimeSensor(OperatorOutline, BaseSensorOperator): ...


class DateTimeSensorAsync(OperatorOutline, BaseSensorOperator): ...
