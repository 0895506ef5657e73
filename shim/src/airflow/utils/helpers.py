import re
from collections.abc import Iterable, Iterator
from typing import Any

from airflow._leoflow.refusal import refused_function
from airflow.sdk.definitions._internal.node import validate_key as validate_key
from airflow.sdk.definitions._internal.types import is_arg_set

build_airflow_dagrun_url = refused_function("A link to a run", "It needs Airflow's web server.")


def is_container(obj: object) -> bool:
    return hasattr(obj, "__iter__") and not isinstance(obj, str)


def chunks(items: Any, chunk_size: int) -> Iterator[Any]:
    if chunk_size <= 0:
        raise ValueError("Chunk size must be a positive integer")
    yield from (items[start : start + chunk_size] for start in range(0, len(items), chunk_size))


def as_flattened_list(iterable: Iterable[Iterable[Any]]) -> list[Any]:
    return [item for items in iterable for item in items]


def convert_camel_to_snake(camel_str: str) -> str:
    return (camel_str[:1] + re.sub("[A-Z]+", r"_\g<0>", camel_str[1:])).lower()


def merge_dicts(dict1: dict[Any, Any], dict2: dict[Any, Any]) -> dict[Any, Any]:
    return dict1 | {
        key: merge_dicts(dict1[key], value) if key in dict1 and isinstance(value, dict) else value
        for key, value in dict2.items()
    }


def exactly_one(*args: Any) -> bool:
    if is_container(args[0]):
        raise ValueError("exactly_one() takes separate arguments; unpack the iterable with `*`.")
    return len([arg for arg in args if arg]) == 1


def at_most_one(*args: Any) -> bool:
    return len([arg for arg in args if is_arg_set(arg) and arg]) <= 1


def prune_dict(val: Any, mode: str = "strict") -> Any:
    """Drop what is None, or in "truthy" mode what is false, at any depth."""
    if mode not in ("strict", "truthy"):
        raise ValueError("The mode must be 'strict' or 'truthy'.")

    def kept(item: Any) -> bool:
        return item is not None if mode == "strict" else bool(item)

    if isinstance(val, dict):
        return {key: new for key, old in val.items() if kept(new := prune_dict(old, mode))}
    if isinstance(val, list):
        return [new for old in val if kept(new := prune_dict(old, mode))]
    return val
