import json as json
import os
from typing import Any

from airflow._leoflow.refusal import NO_DATABASE, refused_function
from airflow.sdk.configuration import conf

AIRFLOW_HOME = os.path.expanduser(os.environ.get("AIRFLOW_HOME", "~/airflow"))
DAGS_FOLDER = conf.get("core", "dags_folder")
PLUGINS_FOLDER = conf.get("core", "plugins_folder")
configure_orm = refused_function("configure_orm", NO_DATABASE)


def pod_mutation_hook(pod: Any) -> None:
    """Changes nothing, as on an Airflow that has no cluster policy."""
