from airflow.task.weight_rule import WeightRule as WeightRule
