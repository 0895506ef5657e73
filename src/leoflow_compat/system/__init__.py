"""Processes, caches and files. Nothing here knows of Airflow or of the matrix."""
