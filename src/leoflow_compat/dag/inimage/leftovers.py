"""Finds what an environment holds only for the sake of packages that are to go."""

import contextlib
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from importlib.metadata import Distribution
from pathlib import Path

AIRFLOW = ("apache-airflow", "apache-airflow-core", "apache-airflow-task-sdk")
_INSTALLERS = ("pip", "setuptools", "uv", "wheel")


def name_of(distribution: Distribution) -> str:
    return _normal(distribution.metadata["Name"])


def find(
    unwanted: Collection[str],
    kept: Iterable[str],
    distributions: Iterable[Distribution],
    markers: Mapping[str, str],
) -> list[str]:
    """Those of `unwanted` and their dependencies that nothing else needs. Airflow always goes.

    `markers` are the values in which the environment differs from this interpreter.
    """
    installed = {name_of(each): each for each in distributions}
    going = _closure(unwanted, installed, markers)
    asked_for = [name for name, each in installed.items() if _was_asked_for(each)]
    staying = {*kept, *_INSTALLERS, *(installed.keys() - going), *({*asked_for} - {*unwanted})}
    others = {name: each for name, each in installed.items() if name not in AIRFLOW}
    return sorted(going - _closure(staying, others, markers))


@contextlib.contextmanager
def pruning(distributions: Iterable[Distribution]) -> Iterator[None]:
    """After the block has uninstalled these, remove their folders that hold at most bytecode.

    Python would take such a folder for a package.
    """
    tops = {
        Path(str(each.locate_file(file.parts[0])))
        for each in distributions
        for file in each.files or []
        if file.parts[0] not in ("..", "/", "__pycache__")
    }
    yield
    for folder in sorted((each for top in tops for each in (top, *top.rglob("*"))), reverse=True):
        if folder.is_dir() and {path.name for path in folder.iterdir()} <= {"__pycache__"}:
            shutil.rmtree(folder)


def _closure(
    names: Iterable[str], installed: Mapping[str, Distribution], markers: Mapping[str, str]
) -> set[str]:
    # An image has this for as long as it has Airflow.
    from packaging.requirements import InvalidRequirement, Requirement

    queue = [(name, "") for name in names]
    for name, extra in queue:
        for text in (installed[name].requires or []) if name in installed else []:
            try:
                needed = Requirement(text)
            except InvalidRequirement:
                needed = Requirement(re.split(r"[^\w.-]", text)[0])
            if not needed.marker or needed.marker.evaluate({**markers, "extra": extra}):
                found = [(_normal(needed.name), each) for each in ("", *needed.extras)]
                queue += [each for each in found if each not in queue]
    return {name for name, _ in queue if name in installed}


def _was_asked_for(distribution: Distribution) -> bool:
    """pip marks what a user named. uv marks everything."""
    by_pip = (distribution.read_text("INSTALLER") or "").strip() == "pip"
    return by_pip and distribution.read_text("REQUESTED") is not None


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
