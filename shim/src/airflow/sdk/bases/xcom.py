from typing import Any

from airflow._leoflow.refusal import NO_DATABASE, refusal

XCOM_RETURN_KEY = "return_value"


def _needs_database(name: str) -> Any:
    def refuse(cls: type, /, *args: Any, **kwargs: Any) -> Any:
        raise refusal(f"XCom.{name}", f"{NO_DATABASE} Use the context's `ti`.")

    return classmethod(refuse)


class BaseXCom:
    """Stored XComs. While the runner works out a task's links, it replaces `get_value`."""

    XCOM_RETURN_KEY = XCOM_RETURN_KEY

    get_value = _needs_database("get_value")
    get_one = _needs_database("get_one")
    get_all = _needs_database("get_all")
    set = _needs_database("set")
    delete = _needs_database("delete")
