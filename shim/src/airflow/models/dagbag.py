from airflow.dag_processing.dagbag import DagBag as DagBag
