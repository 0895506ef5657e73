from airflow._leoflow.refusal import Refused


class BaseDagBundle(Refused):
    advice = "It needs Airflow's DAG processor."
