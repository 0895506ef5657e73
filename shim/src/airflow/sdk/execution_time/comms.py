from airflow._leoflow.refusal import DatabaseModel
from airflow.sdk.exceptions import ErrorResponse as ErrorResponse


class AssetEventDagRunReferenceResult(DatabaseModel): ...


class ConnectionResult(DatabaseModel): ...


class XComResult(DatabaseModel): ...
