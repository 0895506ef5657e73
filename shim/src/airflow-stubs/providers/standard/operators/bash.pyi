# Type checkers cannot see the import hook that supplies this module when the provider is absent.
from airflow._leoflow.stand_ins.standard.operators.bash import BashOperator as BashOperator
