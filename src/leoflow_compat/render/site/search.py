"""The index that assets/search.js searches. It is a script, as a page on disk can fetch nothing."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from leoflow_compat.config.document import read_toml
from leoflow_compat.config.matrix import Matrix
from leoflow_compat.render.marks import MARKS, mark
from leoflow_compat.render.site.answers import Answer, Answers
from leoflow_compat.results.classes import LEVELS

FILE = "search-index.js"


def script(matrix: Matrix, answers: Answers) -> str:
    providers = {
        provider: {
            "words": _words(matrix, by_minor),
            "answers": {minor: _summary(answer) for minor, answer in by_minor.items()},
        }
        for provider, by_minor in answers.items()
    }
    classes = [row for by_minor in answers.values() for row in _classes(by_minor)]
    index = json.dumps({"providers": providers, "classes": classes}, separators=(",", ":"))
    return f"const INDEX = {index};\n"


@cache
def common_names() -> dict[str, list[str]]:
    return read_toml(Path(__file__).with_name("common_names.toml"))


def _words(matrix: Matrix, by_minor: Mapping[str, Answer]) -> list[tuple[str, str]]:
    """What finds the provider beside its name, each with what kind of word it is."""
    first = next(iter(by_minor.values()))
    entry = matrix.providers.get(first.provider)
    classes = (each for answer in by_minor.values() for each in answer.classes)
    kinds = {
        "connection type": sorted({name for each in classes for name in each.connection_types}),
        "known for": common_names().get(first.provider, []),
        "tested on": entry.services if entry else [],
        "package": [first.distribution] if entry and entry.distribution else [],
    }
    return [(kind, word.lower()) for kind, words in kinds.items() for word in words]


def _summary(answer: Answer) -> str:
    """It stands beside a class, whose own evidence must not hide that its provider fails."""
    if answer.version:
        return f"Pin {answer.provider} {answer.version}"
    words = MARKS[mark(answer.entry)].words if answer.entry else "not tested"
    return f"{answer.provider}: {words}"


def _classes(by_minor: Mapping[str, Answer]) -> Iterator[list[object]]:
    """A level is given by its place, so the strongest is 0."""
    places = {level: place for place, level in enumerate(LEVELS)}
    for each in {c.path: c for answer in by_minor.values() for c in answer.classes}.values():
        levels = {minor: places[level] for minor, level in each.levels.items()}
        yield [each.provider, each.module, each.name, each.connection_types, levels]
