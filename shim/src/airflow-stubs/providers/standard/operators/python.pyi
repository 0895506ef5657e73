from typing import Any

from airflow._leoflow.stand_ins.standard.operators.python import (
    BranchPythonOperator as BranchPythonOperator,
)
from airflow._leoflow.stand_ins.standard.operators.python import PythonOperator as PythonOperator
from airflow._leoflow.stand_ins.standard.operators.python import (
    ShortCircuitOperator as ShortCircuitOperator,
)
from airflow._leoflow.stand_ins.standard.operators.python import (
    get_current_context as get_current_context,
)

# The provider's other operators.
def __getattr__(name: str) -> Any: ...
