"""The secrets backend that the settings name. It is asked before the environment."""

import functools
import json
import logging
import os
from typing import Any

from airflow._leoflow import masking
from airflow.sdk.configuration import conf
from airflow.sdk.definitions.connection import Connection
from airflow.sdk.exceptions import AirflowConfigException, AirflowSecretsBackendAccessDenied

# The section and key of each setting that can name a backend, the first of which wins.
_SETTINGS = (("workers", "secrets_backend"), ("secrets", "backend"))


def configured() -> Any:
    for section, key in _SETTINGS:
        if conf.get(section, key):
            kwargs = conf.getjson(section, f"{key}_kwargs") or {}
            if not isinstance(kwargs, dict):
                raise AirflowConfigException(f"[{section}] {key}_kwargs must be a JSON object.")
            prefix = f"AIRFLOW__{section}__{key}_KWARG__".upper()
            for name in (name for name in os.environ if name.startswith(prefix)):
                kwargs[name.removeprefix(prefix).lower()] = os.environ[name]
            return _backend(conf.getimport(section, key), json.dumps(kwargs))
    return None


def ask(method: str, **arguments: str) -> Any:
    """As on Airflow, a backend that fails is passed over, unless it has denied access."""
    if (backend := configured()) is None:
        return None
    try:
        return getattr(backend, method)(**arguments)
    except AirflowSecretsBackendAccessDenied:
        raise
    except NotImplementedError:
        return None
    except Exception:
        failure = "The secrets backend %s failed in %s(%s), and is passed over."
        logging.getLogger(__name__).exception(
            failure, type(backend).__name__, method, *arguments.values()
        )
        return None


@functools.cache
def _backend(backend_class: type, kwargs: str) -> Any:
    masking.add_fields(kwargs)
    backend = backend_class(**json.loads(kwargs))
    backend._connection_class = Connection
    return backend
