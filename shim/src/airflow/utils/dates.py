from airflow._leoflow.cron import PRESETS

cron_presets = PRESETS
