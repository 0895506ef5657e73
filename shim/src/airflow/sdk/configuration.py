"""Settings: `AIRFLOW__SECTION__KEY`, else Airflow's default, else an installed provider's."""

import json
import os
from collections.abc import Callable
from datetime import timedelta
from enum import Enum
from typing import Any

from airflow._leoflow.settings import DEFAULTS
from airflow.sdk.exceptions import AirflowConfigException

_BOOLEANS = {"t": True, "true": True, "1": True, "f": False, "false": False, "0": False}
_SECRET_KEYS = (
    *("password", "secret", "secret_key", "fernet_key", "token", "dsn"),
    *("_conn", "_conn_async", "engine_args", "_kwargs"),
)


class AirflowConfigParser:
    def __init__(self) -> None:
        self._set: dict[tuple[str, str], str] = {}

    def set(self, section: str, option: str, value: str) -> None:
        """Change a setting for this process. The environment still wins."""
        self._set[section.lower(), option.lower()] = value

    def load_test_config(self) -> None:
        """Forget what `set` has changed, and turn on the mode for unit tests."""
        self._set = {("core", "unit_test_mode"): "True"}

    def get(self, section: str, key: str, suppress_warnings: bool = False, **kwargs: Any) -> Any:
        section, key = section.lower(), key.lower()
        value = os.environ.get(_variable(section, key), self._set.get((section, key)))
        if value and key.endswith(_SECRET_KEYS) and key != "min_length_masked_secret":
            from airflow._leoflow import masking

            masking.add(_expand(value))
        if value is None:
            value = DEFAULTS.get(section, {}).get(key)
        if value is None:
            value = _provider_defaults(section).get(key)
        if value is not None:
            return _expand(value)
        if "fallback" in kwargs:
            return kwargs["fallback"]
        raise AirflowConfigException(f"section/key [{section}/{key}] not found in config")

    def getboolean(self, section: str, key: str, **kwargs: Any) -> bool:
        return bool(self._convert(section, key, kwargs, "bool", _to_bool))

    def getint(self, section: str, key: str, **kwargs: Any) -> int:
        return int(self._convert(section, key, kwargs, "int", _to_int))

    def getfloat(self, section: str, key: str, **kwargs: Any) -> float:
        return float(self._convert(section, key, kwargs, "float", float))

    def getlist(self, section: str, key: str, delimiter: str = ",", **kwargs: Any) -> Any:
        value = self.get(section, key, **kwargs)
        if not isinstance(value, str):
            return value
        return [item.strip() for item in value.split(delimiter)] if value else []

    def getjson(self, section: str, key: str, fallback: Any = None, **kwargs: Any) -> Any:
        if not self.get(section, key, fallback=None):
            return fallback
        return self._convert(section, key, {}, "JSON", json.loads)

    def gettimedelta(self, section: str, key: str, fallback: Any = None, **kwargs: Any) -> Any:
        if not self.get(section, key, fallback=fallback):
            return fallback
        return timedelta(seconds=self._convert(section, key, {"fallback": fallback}, "int", int))

    def getenum(self, section: str, key: str, enum_class: type[Enum], **kwargs: Any) -> Any:
        members = enum_class.__members__
        return self._convert(
            section,
            key,
            kwargs,
            f"one of {', '.join(members)}",
            lambda name: members[name if name in members else kwargs["fallback"]],
        )

    def getimport(self, section: str, key: str, **kwargs: Any) -> Any:
        from airflow.sdk.module_loading import import_string

        if not self.get(section, key, **kwargs):
            return None
        return self._convert(section, key, kwargs, "an importable object", import_string)

    def get_mandatory_value(self, section: str, key: str, **kwargs: Any) -> Any:
        if (value := self.get(section, key, **kwargs)) is None:
            raise ValueError(f"The value {section}/{key} should be set!")
        return value

    def has_option(self, section: str, option: str, **kwargs: Any) -> bool:
        return self.get(section, option, fallback=None) is not None

    def has_section(self, section: str) -> bool:
        return section in DEFAULTS or bool(_provider_defaults(section))

    def getsection(self, section: str, team_name: str | None = None) -> dict[str, Any] | None:
        if not self.has_section(section):
            return None
        prefix = _variable(section, "")
        keys = [*DEFAULTS.get(section, ()), *_provider_defaults(section)]
        keys += [
            name.removeprefix(prefix).lower() for name in os.environ if name.startswith(prefix)
        ]
        return {key: _guess_type(self.get(section, key)) for key in keys}

    def _convert(
        self, section: str, key: str, kwargs: dict[str, Any], kind: str, to: Callable[[Any], Any]
    ) -> Any:
        value = self.get(section, key, **kwargs)
        try:
            return to(value)
        except (ImportError, KeyError, TypeError, ValueError) as error:
            # JSON, such as a secrets backend's arguments, may hold a secret.
            found = f"wrong: {error}" if to is json.loads else repr(value)
            raise AirflowConfigException(
                f"Failed to convert value to {kind}: {_variable(section, key)} is {found}."
            ) from error


def _variable(section: str, key: str) -> str:
    return f"AIRFLOW__{section.replace('.', '_')}__{key}".upper()


def _provider_defaults(section: str) -> dict[str, str]:
    from airflow.providers_manager import ProvidersManager

    return {
        key.lower(): str(option["default"])
        for _, sections in ProvidersManager().provider_configs
        for key, option in sections.get(section, {}).get("options", {}).items()
        if option.get("default") is not None
    }


def _expand(value: str) -> str:
    """Expand variables within variables too. The bound ends one that refers to itself."""
    for _ in range(8):
        if (expanded := os.path.expanduser(os.path.expandvars(value))) == value:
            break
        value = expanded
    return value


def _to_bool(value: object) -> bool:
    return _BOOLEANS[str(value).partition("#")[0].strip().lower()]


def _to_int(value: Any) -> int:
    try:
        return int(value)
    except ValueError:
        if not float(value).is_integer():
            raise
        return int(float(value))


def _guess_type(value: str) -> Any:
    for convert in (int, float):
        try:
            return convert(value)
        except ValueError:
            continue
    return _BOOLEANS.get(value.lower(), value)


conf = AirflowConfigParser()
