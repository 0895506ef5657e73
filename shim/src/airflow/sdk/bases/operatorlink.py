import abc
from typing import Any, ClassVar


class BaseOperatorLink(metaclass=abc.ABCMeta):
    """A link on a task's page. The runner asks for its address once the task has run."""

    operators: ClassVar[list[Any]] = []

    @property
    @abc.abstractmethod
    def name(self) -> str: ...

    @property
    def xcom_key(self) -> str:
        return f"_link_{type(self).__name__}"

    @abc.abstractmethod
    def get_link(self, operator: Any, *, ti_key: Any) -> str: ...
