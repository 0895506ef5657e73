"""Resolves the files of locks/. Nothing here writes them."""

import importlib.metadata
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from leoflow_compat.config.cell import Cell
from leoflow_compat.config.grid import PROVIDER_PREFIX
from leoflow_compat.config.matrix import Matrix
from leoflow_compat.config.project import FORMER_PROVIDER
from leoflow_compat.packages.lockfile import HEADING, SHIM
from leoflow_compat.packages.resolver import Resolver
from leoflow_compat.system.uv import Uv


def lockfiles(resolver: Resolver, cells: Sequence[Cell]) -> dict[Path, str]:
    """Each cell's file, by its path in a project."""

    def render(cell: Cell) -> tuple[Path, str]:
        return cell.lockfile, resolver.dated(cell).render()

    executor = ThreadPoolExecutor(4)
    try:
        return dict(executor.map(render, cells))
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def provider_list(uv: Uv, matrix: Matrix) -> dict[Path, str]:
    """The official providers, as the newest Airflow's own metadata lists them."""
    if not matrix.sweep.minors:
        return {}
    *_, airflow = matrix.minors.values()
    [distribution] = importlib.metadata.distributions(path=[str(uv.unpack(SHIM, airflow.version))])
    names = {canonicalize_name(Requirement(text).name) for text in distribution.requires or []}
    providers = sorted(n.removeprefix(PROVIDER_PREFIX) for n in names if PROVIDER_PREFIX in n)
    heading = f"# Written by `nox -s lock` from the metadata of Airflow {airflow.version}."
    named = {*matrix.sweep.needs, *(gap.provider for gap in matrix.gaps)}
    former = [FORMER_PROVIDER + name for name in sorted(named - {*providers, *matrix.providers})]
    return {Path("locks", "providers.txt"): "\n".join([heading, *providers, *former, ""])}


def unused(root: Path, cells: Sequence[Cell]) -> list[Path]:
    """The locks in this project that `lock` wrote for other cells than these."""
    used = {root / cell.lockfile for cell in cells}
    found = sorted(set(root.glob("locks/[0-9]*.[0-9]*/*.txt")) - used)
    return [path for path in found if path.read_bytes().startswith(HEADING.encode())]
