"""An operator that takes its place in a DAG, but has no code to run."""

from collections.abc import Collection
from typing import Any

from airflow._leoflow import default_args, requirements
from airflow.sdk.bases.operator import BaseOperator


class OperatorOutline(BaseOperator):
    """Stands for a provider's operator while the provider is absent. It takes any arguments."""

    template_fields: Collection[str] = ("arguments",)

    def __init__(self, **kwargs: Any) -> None:
        common = default_args.keywords(BaseOperator)
        super().__init__(**{name: kwargs[name] for name in kwargs.keys() & common})
        self.arguments = {name: kwargs[name] for name in kwargs.keys() - common}
        self.deferrable = kwargs.get("deferrable", kwargs["default_args"].get("deferrable", False))

    @classmethod
    def _keywords(cls) -> None:
        return None

    def execute(self, context: Any) -> Any:
        modules = (base.__module__ for base in type(self).__mro__)
        raise requirements.absent(next(filter(requirements.names_provider, modules)))
