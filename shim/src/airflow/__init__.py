"""Leoflow's shim for the `airflow.*` names. This is not Apache Airflow."""

from airflow._leoflow import imports, logs, task_output
from airflow._leoflow.lazy import lazy_exports
from airflow._version import version as _release

__version__ = _release
__getattr__ = lazy_exports(
    __name__,
    {
        "airflow.sdk": "Asset DAG XComArg",
        "airflow.exceptions": "AirflowException",
        "airflow": "configuration exceptions models sdk settings utils version",
    },
)

imports.install(__path__)
logs.configure()
task_output.watch()
