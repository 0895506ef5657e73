"""Functions that add many edges at once."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from airflow.sdk.definitions._internal.mixins import DependencyMixin
from airflow.sdk.definitions.edges import EdgeModifier


def chain(*tasks: Any) -> None:
    """Join each element to the next. Two lists side by side are joined pair by pair."""
    for first, second in pairwise(tasks):
        if isinstance(first, DependencyMixin):
            first.set_downstream(second)
        elif isinstance(second, DependencyMixin):
            second.set_upstream(first)
        elif not (isinstance(first, Sequence) and isinstance(second, Sequence)):
            raise TypeError(
                f"chain() cannot join {type(first).__name__} to {type(second).__name__}"
            )
        elif len(first) != len(second):
            raise ValueError(f"chain() cannot pair {len(first)} tasks with {len(second)}")
        else:
            for before, after in zip(first, second, strict=True):
                before.set_downstream(after)


def cross_downstream(from_tasks: Any, to_tasks: Any) -> None:
    for task in from_tasks:
        task.set_downstream(to_tasks)


def chain_linear(*elements: Any) -> None:
    """Join every task of each element to every task of the next."""
    if any(isinstance(element, EdgeModifier) for element in elements):
        raise ValueError("chain_linear() takes no labels")
    groups = [[item] if isinstance(item, DependencyMixin) else item for item in elements]
    if not any(groups[:-1]):
        raise ValueError("chain_linear() needs two elements or more; unpack a list with `*`")
    for first, second in pairwise(groups):
        cross_downstream(first, second)
