import contextlib
import json
from typing import Any

from airflow._leoflow import masking
from airflow.sdk.definitions import connection as sdk


class Connection(sdk.Connection):
    """The older class. It needs no id, checks its extra, and reads a URI's parameters as JSON."""

    def __init__(
        self,
        conn_id: Any = None,
        conn_type: str | None = None,
        description: str | None = None,
        host: str | None = None,
        login: str | None = None,
        password: str | None = None,
        schema: str | None = None,
        port: int | None = None,
        extra: str | dict[str, Any] | None = None,
        uri: str | None = None,
        team_name: str | None = None,
    ) -> None:
        if extra and not isinstance(extra, str):
            extra = json.dumps(extra)
        fields = {"conn_type": conn_type, "host": host, "login": login, "password": password}
        given: dict[str, Any] = {**fields, "schema": schema, "port": port, "extra": extra}
        if uri:
            given = {name: value for name, value in given.items() if value}
        super().__init__(conn_id=conn_id, uri=uri or None, **given)
        self.description, self.team_name = description, team_name
        self.password = self.password or None
        if uri and f"{self.EXTRA_KEY}=" not in uri and self.extra:
            self.extra = json.dumps(self.get_extra_dejson(nested=True))
        self.set_extra(self.extra)
        masking.add(self.password)

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return self.conn_id or ""

    @classmethod
    def get_connection_from_secrets(
        cls, conn_id: str, team_name: str | None = None
    ) -> sdk.Connection:
        return cls.get(conn_id)

    def get_password(self) -> str | None:
        return self.password

    def set_password(self, value: str | None) -> None:
        self.password = value

    def get_extra(self) -> str | None:
        return self.extra

    def set_extra(self, value: str | None) -> None:
        if value and not isinstance(masking.parse_json(value), dict):
            raise ValueError(f"The extra of the connection {self.conn_id!r} is not a JSON object.")
        self.extra = value

    def get_extra_dejson(self, nested: bool = False) -> Any:
        extra = super().get_extra_dejson()
        for key in extra if nested else ():
            with contextlib.suppress(TypeError, ValueError):
                extra[key] = json.loads(extra[key])
        return extra
