from airflow.task.trigger_rule import TriggerRule as TriggerRule
