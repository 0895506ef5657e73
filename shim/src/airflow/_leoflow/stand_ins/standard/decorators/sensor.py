import functools
from collections.abc import Sequence
from typing import Any

from airflow.sdk.bases.decorator import get_unique_task_id, task_decorator_factory

from ..sensors.python import PythonSensor


class DecoratedSensorOperator(PythonSensor):
    template_fields: Sequence[str] = ("op_args", "op_kwargs")
    template_fields_renderers = {"op_args": "py", "op_kwargs": "py"}
    shallow_copy_attrs: Sequence[str] = ("python_callable",)
    custom_operator_name = "@task.sensor"

    def __init__(self, *, task_id: str, **kwargs: Any) -> None:
        task_id = get_unique_task_id(task_id, kwargs.get("dag"), kwargs.get("task_group"))
        super().__init__(task_id=task_id, **kwargs)


sensor_task = functools.partial(
    task_decorator_factory, multiple_outputs=False, decorated_operator_class=DecoratedSensorOperator
)
