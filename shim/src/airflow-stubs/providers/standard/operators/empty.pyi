from airflow._leoflow.stand_ins.standard.operators.empty import EmptyOperator as EmptyOperator
