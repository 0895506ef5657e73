"""What the installed `airflow` says of a name, and how any value is written down."""

import asyncio
import contextlib
import datetime as dt
import enum
import functools
import importlib
import inspect
import os
import typing
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set

ABSENT = "absent"
ALL = ("kind", "home", "signature", "binding", "bases", "abstract", "value", "total")
# No caller names these, so their own bases stand in their place.
_UNSEEN_BASES = {"object", "Generic", "Protocol", "ABC", "GenericDAGNode", "TaskGroupMixin"}


def look_up(subject):
    module, _, path = subject.partition(":")
    value = importlib.import_module(module)
    for name in filter(None, path.split(".")):
        if inspect.ismodule(value):
            value = getattr(__import__(value.__name__, fromlist=[name]), name)
        else:
            value = getattr(value, name)
    return value


def about(subject, home=None):
    """The subject's kind, and whichever it has of a signature, base classes and a value.

    What is only another path to the object at `home` is described there.
    """
    try:
        value = look_up(subject)
    except (AttributeError, ImportError):
        return {"kind": ABSENT}
    with contextlib.suppress(AttributeError, ImportError):
        if home and look_up(home) is value:
            return {"kind": "alias", "home": home}
    if inspect.ismodule(value):
        return {"kind": "module"}
    if typing.get_origin(value) or isinstance(value, typing.TypeVar | typing.ParamSpec):
        return {"kind": "type hint"}
    if isinstance(value, type):
        return _about_class(value)
    if isinstance(value, functools.cached_property) or inspect.isdatadescriptor(value):
        return {"kind": "attribute"}
    if inspect.isroutine(value) or isinstance(value, functools.partial):
        kind = "coroutine function" if inspect.iscoroutinefunction(value) else "function"
        return {"kind": kind, "signature": _signature(value), **_binding(subject)}
    # Airflow builds some of these from sets, so their order changes from run to run.
    is_unordered = subject.endswith(".template_fields")
    return {"kind": "constant", "value": written(set(value) if is_unordered else value)}


def paired(expected, found):
    """Each fact, with its two answers. A thing of another kind is one difference, given whole."""
    if expected["kind"] != found["kind"]:
        whole = (
            [about[fact] for fact in about if fact != "binding"] for about in (expected, found)
        )
        return [("kind", *map(" ".join, whole))]
    named = (fact for fact in ALL if fact in expected or fact in found)
    return [(fact, expected.get(fact, ABSENT), found.get(fact, ABSENT)) for fact in named]


def written(value):
    """A text that is equal for equal values, whichever `airflow` made them."""
    if inspect.iscoroutine(value):
        return written(asyncio.run(value))
    if type(value).__name__ in ("_Nothing", "_HAS_DEFAULT_FACTORY_CLASS"):
        return "<computed>"
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}({value.value!r})"
    if isinstance(value, str):
        return repr(value.replace(os.path.expanduser("~"), "~"))
    if isinstance(value, bytes | int | float | None):
        return repr(value)
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, dt.timedelta):
        return f"{value.total_seconds()} s"
    if isinstance(value, dt.tzinfo):
        return f"<zone {value.utcoffset(dt.datetime(2024, 1, 1))}>"
    if isinstance(value, type):
        return value.__name__
    if inspect.isroutine(value):
        return "<function>"
    # A parent group is a weak proxy on Airflow, which only `__class__` sees through.
    if hasattr(value.__class__, "node_id"):
        return f"<{value.__class__.__name__} {value.node_id}>"
    if isinstance(value, Mapping):
        return (
            "{" + ", ".join(sorted(f"{written(k)}: {written(v)}" for k, v in value.items())) + "}"
        )
    if isinstance(value, Set):
        return "{" + ", ".join(sorted(map(written, value))) + "}"
    if isinstance(value, Sequence | Iterator | MappingView):
        return "[" + ", ".join(map(written, value)) + "]"
    return f"<{type(value).__name__}>"


def _binding(subject):
    """A signature leaves out `self`, so it does not show that a method takes none."""
    owner, _, name = subject.rpartition(".")
    if ":" not in owner or inspect.isfunction(inspect.getattr_static(look_up(owner), name, None)):
        return {}
    return {"binding": "its class"}


def _about_class(cls):
    found = {"kind": "class", "bases": f"[{', '.join(sorted(set(_bases(cls))))}]"}
    if issubclass(cls, enum.Enum):
        return found | {"value": written({member.name: member.value for member in cls})}
    if typing.is_typeddict(cls):
        return found | {"value": written(set(cls.__annotations__)), "total": str(cls.__total__)}
    if abstract := getattr(cls, "__abstractmethods__", None):
        found["abstract"] = ", ".join(sorted(abstract))
    make = cls.__new__ if issubclass(cls, tuple) else cls.__init__
    is_own = inspect.isfunction(make) and make.__module__ != "typing"
    bare = "(*args)" if issubclass(cls, BaseException | list | dict) else "()"
    return found | {"signature": _signature(make) if is_own else bare}


def _bases(cls):
    for base in cls.__bases__:
        is_unseen = base.__name__ in (*_UNSEEN_BASES, cls.__name__) or base.__name__[0] == "_"
        yield from _bases(base) if is_unseen else [base.__name__]


def _signature(function):
    """Without what no caller can tell: hints, the order of keywords, and the names of the rest."""
    positional, keywords = [], []
    for each in inspect.signature(function).parameters.values():
        default = "" if each.default is each.empty else f"={written(each.default)}"
        if each.kind is each.VAR_POSITIONAL:
            positional.append("*args")
        elif each.kind is each.VAR_KEYWORD:
            keywords.append("**kwargs")
        elif each.name not in ("self", "_cls"):
            (keywords if each.kind is each.KEYWORD_ONLY else positional).append(each.name + default)
    keywords.sort(key=lambda text: (text == "**kwargs", text))
    star = ["*"] if keywords and keywords[0] != "**kwargs" and "*args" not in positional else []
    return f"({', '.join([*positional, *star, *keywords])})"
