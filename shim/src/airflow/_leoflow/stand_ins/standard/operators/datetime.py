from airflow._leoflow.outline import OperatorOutline
from airflow.sdk.bases.branch import BaseBranchOperator


class BranchDateTimeOperator(OperatorOutline, BaseBranchOperator): ...
