"""Copies an author's folder, so that its build and its tests never write into the original."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

# With setuptools, what an earlier build left in build/ or an egg-info ends up in the next wheel.
_IN_BUILD = ("lib", "lib.*", "bdist.*")
_ANYWHERE = ("*.egg-info", "__pycache__", ".tox", ".nox", "node_modules")
_TOOLS_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


def repository_of(folder: Path) -> Path:
    """The top of the git repository that holds the folder, or else the folder itself."""
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)


def copy(tree: Path, place: Path, target: Path, *, without: Collection[Path] = ()) -> Path:
    """Copy the folder `tree / place` to `target / place`, and return that.

    The rest of the tree is linked, since a package may take its README, its version or its pytest
    settings from above.
    """
    for parent in reversed(place.parents):
        (target / parent).mkdir(parents=True, exist_ok=True)
        for entry in (tree / parent).iterdir():
            if not place.is_relative_to(parent / entry.name):
                _link(entry, target / parent / entry.name)

    def fill(source: Path, folder: Path) -> None:
        folder.mkdir(parents=True)
        for entry in source.iterdir():
            if entry.name == ".git":
                _link(entry, folder / entry.name)
            elif entry.is_symlink():
                end = Path(os.path.realpath(entry))  # Path.resolve raises on a circle.
                is_inside = end.is_relative_to(tree)
                (folder / entry.name).symlink_to(
                    target / end.relative_to(tree) if is_inside else end
                )
            elif entry.is_file():
                shutil.copy2(entry, folder)
            elif entry.is_dir() and entry not in without and not _is_generated(entry, tree / place):
                fill(entry, folder / entry.name)

    fill(tree / place, target / place)
    return target / place


def _link(entry: Path, link: Path) -> None:
    if entry.name != ".git":
        link.symlink_to(os.path.realpath(entry))
        return
    if entry.is_file():
        # That of a worktree or a submodule names git's folder, perhaps by a relative path.
        named = entry.read_text("utf-8").removeprefix("gitdir:").strip()
        link.write_text(f"gitdir: {entry.parent / named}\n", "utf-8")
        return
    link.mkdir()
    for each in entry.iterdir():
        # Asked for a version, git rewrites its index. It takes a linked HEAD for a branch's name.
        if each.name in ("index", "HEAD"):
            shutil.copy(each, link)
        else:
            (link / each.name).symlink_to(each.resolve())


def _is_generated(folder: Path, top: Path) -> bool:
    is_marked = any((folder / name).exists() for name in _TOOLS_MARKERS)
    patterns = _ANYWHERE + (_IN_BUILD if folder.parent == top / "build" else ())
    return is_marked or any(map(folder.match, patterns))
