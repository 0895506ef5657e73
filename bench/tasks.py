"""A task's start on the shim against real Airflow 3.2, with bytecode compiled on both sides."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench import timing
from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select_one
from leoflow_compat.packages.lockfile import pinned
from leoflow_compat.packages.toolchain import Toolchain
from leoflow_compat.run import environment
from leoflow_compat.services.pool import Pool
from leoflow_compat.system.uv import Uv

EMPTY_DAG = """
from airflow.sdk import DAG, task

with DAG("empty"):
    @task
    def nothing():
        pass

    nothing()

nothing.function()
"""
SELECT_ONE = """
from airflow.providers.postgres.hooks.postgres import PostgresHook

assert PostgresHook().get_records("SELECT 1") == [(1,)]
"""


def measure(folder: Path, rounds: int) -> Iterator[str]:
    project = Project(timing.REPOSITORY)
    cell = select_one(project, "postgres-3.2")
    with Toolchain(project) as tools, Pool(project, tools) as pool:
        lock = tools.resolver.for_cell(cell)
        real = pinned(tools.resolver.for_reference(cell, lock).user)
        shim = [*pinned(lock.user), str(tools.wheels.get(cell.airflow))]
        venvs = [_install(tools.uv, folder / n, pins) for n, pins in (("a", real), ("b", shim))]
        with pool.get("postgres").lease(f"{tools.supervisor.id}n1") as access:
            env = {"HOME": str(folder), "PATH": os.defpath, **environment.deliver(access.settings)}

            def compare(code: str) -> list[timing.Cost]:
                (folder / "task.py").write_text(code)
                commands = [[f"{path}/bin/python", "task.py"] for path in venvs]
                sides = [partial(timing.run, command, folder, env) for command in commands]
                return timing.medians(sides, 3 * rounds)

            theirs, ours = compare(EMPTY_DAG)
            yield timing.smaller("DAG with one empty task", theirs.seconds, ours.seconds, "s", 20)
            theirs, ours = compare(SELECT_ONE)
            name = "PostgresHook `SELECT 1`"
            yield timing.smaller(name, theirs.seconds, ours.seconds, "s", 4)
            yield timing.smaller(f"{name}, peak memory", theirs.megabytes, ours.megabytes, "MB", 2)
    met = len(shim) <= 30
    yield timing.row("postgres venv, packages", len(real), len(shim), "", "-", "at most 30", met)
    yield timing.smaller("postgres venv, disk", _megabytes(venvs[0]), _megabytes(venvs[1]), "MB", 3)


def _install(uv: Uv, path: Path, pins: list[str]) -> Path:
    uv.create_venv(path)
    uv.run(
        *("pip", "install", "--python", str(path), "--compile-bytecode", *pins),
        doing="install a venv to measure",
    )
    return path


def _megabytes(folder: Path) -> float:
    return sum(path.lstat().st_blocks for path in folder.rglob("*")) * 512 / 1e6
