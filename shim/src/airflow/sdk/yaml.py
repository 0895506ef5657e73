"""PyYAML, restricted to its safe loader and dumper."""

from typing import Any

from airflow._leoflow.requirements import need


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    yaml = need("yaml", "reading YAML needs", "pyyaml")
    return yaml.safe_dump if name == "dump" else getattr(yaml, name)
