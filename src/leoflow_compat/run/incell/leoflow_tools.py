"""Keeps the provider and the shim from importing what only the test tools bring.

pytest has already loaded those modules, so no finder would be asked for them.
"""

import builtins
import importlib
import re
import sys
from collections.abc import Callable, Iterable
from importlib import metadata
from types import ModuleType
from typing import Any

# pytest adds this import to any module that is named like a test, as one of Airflow's is.
_REWRITER = "_pytest.assertion.rewrite"


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def modules_of(tools: Iterable[str], test_only: dict[str, list[str]]) -> set[str]:
    """The modules of these tools and of what they require, as far as a user lacks them."""
    names = [name for name in tools if name in test_only]
    for name in names:
        plain = (each for each in metadata.requires(name) or () if "extra ==" not in each)
        required = {canonical(re.split(r"[^\w.-]", each)[0]) for each in plain}
        names += required.intersection(test_only).difference(names)
    return {module for name in names for module in test_only[name]}


def hide(modules: set[str], from_packages: set[str]) -> None:
    def guarded(load: Callable[..., ModuleType]) -> Callable[..., ModuleType]:
        def checked(name: str, *args: Any, **kwargs: Any) -> ModuleType:
            __tracebackhide__ = True
            top = name.partition(".")[0]
            # The fourth argument of __import__ after the name is the level of a relative import.
            if top in modules and name != _REWRITER and not any(args[3:]):
                importer = sys._getframe(1).f_globals.get("__name__", "")
                if importer.partition(".")[0] in from_packages:
                    raise ModuleNotFoundError(f"No module named {top!r}", name=top)
            return load(name, *args, **kwargs)

        return checked

    builtins.__import__ = guarded(builtins.__import__)
    importlib.import_module = guarded(importlib.import_module)
