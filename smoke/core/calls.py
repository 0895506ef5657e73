"""Generates the calls that are put to both, from calls.toml and from the shim's signatures."""

import inspect
import itertools
import random
import re
from pathlib import Path

import programs
import tomli
from airflow._leoflow.settings import DEFAULTS
from evaluation import evaluate

_TABLES = tomli.loads((Path(__file__).with_name("data") / "calls.toml").read_text("utf-8"))
_INPUT = re.compile(r"\$(\w+)")
_MOST_PER_LINE = 48
_PROGRAMS = 120
SETTINGS = "airflow.configuration"


def generated():
    """Each module's calls, in which its names can be used bare."""
    found = {SETTINGS: [f"conf.get({s!r}, {key!r})" for s in DEFAULTS for key in DEFAULTS[s]]}
    for module, text in _TABLES["calls"].items():
        for line in filter(None, text.splitlines()):
            found.setdefault(module, []).extend(_filled(line))
    for module, objects in _TABLES["objects"].items():
        for made in objects:
            found.setdefault(module, []).extend(_about_object(module, made))
    graphs = [f"graph({programs.program(seed)!r})" for seed in range(_PROGRAMS)]
    found.setdefault("airflow.sdk.definitions.taskgroup", []).extend(graphs)
    return found


def _filled(line):
    """Each `$name` takes each of its inputs; of too many combinations, a seeded sample."""
    pools = [_TABLES["inputs"][name] for name in _INPUT.findall(line)]
    choices = list(itertools.product(*pools))
    if len(choices) > _MOST_PER_LINE:
        sample = random.Random(line).sample(choices, _MOST_PER_LINE)
        # No input may be left out by chance.
        each_once = [tuple(p[i % len(p)] for p in pools) for i in range(max(map(len, pools)))]
        choices = list(dict.fromkeys(each_once + sample))
    return [_INPUT.sub("%s", line.replace("%", "%%")) % choice for choice in choices]


def _about_object(module, made):
    """Read every attribute; then give each option each input of its type, and read it back."""
    value = evaluate(module, made)
    kind = type(value)
    properties = (name for name in dir(kind) if inspect.isdatadescriptor(getattr(kind, name)))
    names = {name for name in (*getattr(value, "__dict__", ()), *properties) if name[0] != "_"}
    names -= {"args"} if isinstance(value, BaseException) else set()  # They hold its message.
    calls = [f"{made}.{name}" for name in sorted(names)]
    if not made.endswith(", )") and not made.endswith("()"):
        return calls
    for name, option in inspect.signature(kind.__init__).parameters.items():
        if name in names and option.default is not option.empty and f"{name}=" not in made:
            hint = re.sub(r"\[.*\]", "", str(option.annotation))
            types = _TABLES["types"].keys() & re.findall(r"\w+", hint.replace("datetime.", ""))
            inputs = [each for word in sorted(types) for each in _TABLES["types"][word]]
            calls += [f"{made[:-1]}{name}={each}).{name}" for each in inputs]
    return calls
