"""`@asset`: a DAG of one task, whose outlet is the asset."""

from collections.abc import Callable, Collection
from typing import Any

from airflow.sdk.bases.decorator import is_decorated_task
from airflow.sdk.definitions.asset import Asset, AssetAll, BaseAsset
from airflow.sdk.definitions.dag import DAG
from airflow.sdk.module_loading import import_string


class asset:
    """Options other than the asset's own are its DAG's."""

    def __init__(
        self,
        *,
        schedule: Any,
        name: str | None = None,
        uri: Any = None,
        group: str = Asset.asset_type,
        extra: dict[str, Any] | None = None,
        watchers: list[Any] | None = None,
        **dag_options: Any,
    ) -> None:
        self._name, self._dag_options = name, {**dag_options, "schedule": schedule}
        self._options: dict[str, Any] = {
            "uri": uri,
            "group": group,
            "extra": extra,
            "watchers": watchers,
        }

    def __call__(self, f: Callable[..., Any]) -> Asset:
        made = Asset(self._name or f.__name__, **self._options)
        _make_dag(made.name, f, [made], self._dag_options)
        return made

    class multi:
        def __init__(
            self, *, schedule: Any, outlets: Collection[BaseAsset], **dag_options: Any
        ) -> None:
            if not outlets:
                raise ValueError("@asset.multi needs outlets")
            self._outlets, self._dag_options = list(outlets), {**dag_options, "schedule": schedule}

        def __call__(self, f: Callable[..., Any]) -> AssetAll:
            _make_dag(f.__name__, f, self._outlets, self._dag_options)
            return AssetAll(*self._outlets)


def _make_dag(name: str, function: Any, outlets: list[BaseAsset], options: dict[str, Any]) -> None:
    operator = import_string("airflow.providers.standard.operators.python.PythonOperator")
    with DAG(**{**options, "dag_id": options.get("dag_id") or name, "catchup": False}):
        if is_decorated_task(function):
            function.override(outlets=outlets)()
        else:
            operator(task_id=function.__name__, python_callable=function, outlets=outlets)
