from airflow._leoflow.refusal import DatabaseModel
from airflow.sdk.bases.xcom import XCOM_RETURN_KEY as XCOM_RETURN_KEY
from airflow.sdk.bases.xcom import BaseXCom as BaseXCom
from airflow.sdk.execution_time.xcom import XCom as XCom


class XComModel(DatabaseModel): ...
