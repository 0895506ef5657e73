from airflow._leoflow.refusal import DatabaseModel
from airflow.utils.state import DagRunState as DagRunState
from airflow.utils.types import DagRunTriggeredByType as DagRunTriggeredByType
from airflow.utils.types import DagRunType as DagRunType


class DagRun(DatabaseModel): ...
