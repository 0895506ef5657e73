from airflow._leoflow.outline import OperatorOutline
from airflow.sdk.bases.sensor import BaseSensorOperator


class TimeDeltaSensor(OperatorOutline, BaseSensorOperator): ...


class TimeDeltaSensorAsync(OperatorOutline, BaseSensorOperator): ...


class WaitSensor(OperatorOutline, BaseSensorOperator): ...
