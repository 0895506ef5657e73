import abc
from typing import Any


class PriorityWeightStrategy(abc.ABC):
    """An author's rule for the order of tasks. Only a scheduler asks it."""

    @abc.abstractmethod
    def get_weight(self, ti: Any) -> int: ...
