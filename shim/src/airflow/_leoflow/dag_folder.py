"""Finds the Python files of a DAG folder, leaving out what its .airflowignore files name."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from airflow.sdk.configuration import conf

# A rule says whether a path is ignored, or None if it does not speak of that path.
_Rule = Callable[[Path], bool | None]
_WILDCARDS = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def dag_files(root: Path) -> Iterator[Path]:
    def walk(folder: Path, rules: list[_Rule], above: set[Path]) -> Iterator[Path]:
        rules = rules + _rules_in(folder, root)
        for path in sorted(folder.iterdir()):
            if next((said for rule in rules[::-1] if (said := rule(path)) is not None), False):
                continue
            # A link to a folder above it would never end.
            if path.is_dir() and path.resolve() not in above:
                yield from walk(path, rules, above | {path.resolve()})
            elif path.suffix == ".py":
                yield path

    return walk(root, [], {root.resolve()})


def _rules_in(folder: Path, root: Path) -> list[_Rule]:
    file = folder / ".airflowignore"
    lines = file.read_text("utf-8-sig").splitlines() if file.is_file() else []
    patterns = filter(None, (line.partition("#")[0].strip() for line in lines))
    if conf.get("core", "dag_ignore_file_syntax") == "regexp":
        return [_regexp_rule(pattern, root) for pattern in patterns]
    return [_glob_rule(pattern, folder) for pattern in patterns]


def _regexp_rule(pattern: str, root: Path) -> _Rule:
    return lambda path: bool(re.search(pattern, path.relative_to(root).as_posix())) or None


def _glob_rule(pattern: str, folder: Path) -> _Rule:
    """The syntax is that of .gitignore."""
    glob = pattern.removeprefix("!").rstrip("/")
    glob = glob.lstrip("/") if "/" in glob else f"**/{glob}"
    parts = re.findall(r"\*\*/|\*\*|\[[^\]]+\]|.", glob)
    regex = re.compile("".join(map(_translated, parts)))

    def rule(path: Path) -> bool | None:
        named = regex.fullmatch(path.relative_to(folder).as_posix())
        applies = named and (path.is_dir() or not pattern.endswith("/"))
        return not pattern.startswith("!") if applies else None

    return rule


def _translated(part: str) -> str:
    if part.startswith("[") and len(part) > 1:
        return part.replace("[!", "[^", 1)
    return _WILDCARDS.get(part) or re.escape(part)
