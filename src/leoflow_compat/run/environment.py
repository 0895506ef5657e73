"""The whole environment of a cell. Nothing of the user's own reaches it."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from leoflow_compat import wire
from leoflow_compat.config import placeholders
from leoflow_compat.config.matrix import Settings
from leoflow_compat.packages.venv import Venv
from leoflow_compat.system.environment import clean_environment

IN_CELL = Path(__file__).with_name("incell")


def base(venv: Venv, folder: Path) -> dict[str, str]:
    return {
        **clean_environment(folder),
        "PATH": f"{venv.python.parent}{os.pathsep}{os.defpath}",
        "COLUMNS": "120",
        "PYTHONPATH": str(IN_CELL),
        "PYTHONPYCACHEPREFIX": str(venv.bytecode),
        "PYTHONFAULTHANDLER": "1",
    }


def filled(settings: Settings, values: Mapping[str, str]) -> Settings:
    data = settings.model_dump(include=set(Settings.model_fields), by_alias=True)
    return Settings.model_validate(placeholders.fill(data, values))


def deliver(settings: Settings) -> dict[str, str]:
    """Connections and variables as Leoflow's agent hands them to a task."""
    env = dict(settings.cell_env)
    for name, value in settings.variables.items():
        env[f"AIRFLOW_VAR_{name.upper()}"] = value
    for name, connection in settings.connections.items():
        env[f"AIRFLOW_CONN_{name.upper()}"] = wire.render(
            conn_type=connection.conn_type,
            host=connection.host,
            login=connection.login,
            password=connection.password,
            port=int(connection.port) if connection.port else None,
            schema=connection.schema_,
            extra=json.dumps(connection.extra) if connection.extra else "",
        )
    return env
