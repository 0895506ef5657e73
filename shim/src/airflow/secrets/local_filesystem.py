"""Connections, variables and settings from .env, .json and .yaml files."""

import json
from pathlib import Path
from typing import Any

from airflow.exceptions import AirflowException
from airflow.sdk.definitions._internal.logging_mixin import LoggingMixin
from airflow.secrets.base_secrets import BaseSecretsBackend
from airflow.utils import yaml


class LocalFilesystemBackend(BaseSecretsBackend, LoggingMixin):
    def __init__(
        self,
        variables_file_path: str | None = None,
        connections_file_path: str | None = None,
        configs_file_path: str | None = None,
    ) -> None:
        super().__init__()
        self.variables_file, self.configs_file = variables_file_path, configs_file_path
        self.connections_file = connections_file_path

    def get_conn_value(self, conn_id: str, team_name: str | None = None) -> str | None:
        value = _entries(self.connections_file).get(conn_id)
        value = value[0] if isinstance(value, list) and len(value) == 1 else value
        return value if isinstance(value, str | None) else json.dumps(value)

    def get_variable(self, key: str, team_name: str | None = None) -> Any:
        return _entries(self.variables_file).get(key)

    def get_config(self, key: str) -> Any:
        return _entries(self.configs_file).get(key)


def _entries(file: str | None) -> dict[str, Any]:
    """No error here quotes the file, as any part of it may be a secret."""
    if not file:
        return {}
    text, kind = Path(file).read_text("utf-8-sig"), Path(file).suffix.lower()
    if kind not in (".env", ".json", ".yaml", ".yml"):
        raise AirflowException(f"{file} must end in .env, .json, .yaml or .yml.")
    read = _read_env if kind == ".env" else json.loads if kind == ".json" else yaml.safe_load
    try:
        entries = read(text)
    except Exception:
        entries = None
    if not isinstance(entries, dict):
        raise AirflowException(f"{file} must hold names and values, each name once.")
    return entries


def _read_env(text: str) -> dict[str, str] | None:
    lines = [line for line in text.splitlines() if line.strip() and line.strip()[0] != "#"]
    entries = dict(line.split("=", 1) for line in lines)
    return entries if len(entries) == len(lines) else None
