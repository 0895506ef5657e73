"""A task's start on the shim against Leoflow's own image, with bytecode compiled on both sides."""

import os
import statistics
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

IMAGE = "apache-airflow-task-sdk==1.3.1"
EMPTY_DAG = """
from airflow.sdk import DAG, task

with DAG("empty"):
    @task
    def nothing():
        pass

    nothing()
"""
EMPTY = """
from leoflow_runner import run_function

run_function("empty_dag.py", "nothing")
"""
TASKS = {
    "Hook": """
from airflow.providers.postgres.hooks.postgres import PostgresHook

assert PostgresHook().get_records("SELECT 1") == [(1,)]
""",
    "Operator": """
from leoflow_runner import run_operator
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

ran = run_operator(SQLExecuteQueryOperator, conn_id="postgres_default", sql="SELECT '{{ ds }}'")
assert ran.result == [("2024-02-29",)]
""",
    "Sensor": """
from leoflow_runner import run_operator
from airflow.providers.common.sql.sensors.sql import SqlSensor

run_operator(SqlSensor, conn_id="postgres_default", sql="SELECT 1", timeout=0)
""",
}


def measure(folder: Path, rounds: int) -> Iterator[str]:
    project = Project(timing.REPOSITORY)
    cell = select_one(project, "postgres-3.3")
    (folder / "empty_dag.py").write_text(EMPTY_DAG)
    with Toolchain(project) as tools, Pool(project, tools) as pool:
        pins = pinned(tools.resolver.for_cell(cell).user)
        providers = [pin for pin in pins if pin.startswith("apache-airflow-providers-")]
        image = _install(tools.uv, folder / "image", [IMAGE, *providers])
        shim = _install(tools.uv, folder / "shim", [*pins, str(tools.wheels.get(cell.airflow))])
        with pool.get("postgres").lease(f"{tools.supervisor.id}n1") as access:
            env = {"HOME": str(folder), "PATH": os.defpath, "PYTHONPATH": str(environment.IN_CELL)}
            env |= environment.deliver(access.settings)

            def python(venv: Path, *arguments: str) -> timing.Cost:
                return timing.run([f"{venv}/bin/python", *arguments], folder, env)

            def compare(code: str) -> list[timing.Cost]:
                (folder / "task.py").write_text(code)
                sides = [partial(python, venv, "task.py") for venv in (image, shim)]
                return timing.medians(sides, 3 * rounds)

            def shim_share() -> float:
                whole = python(
                    shim, str(timing.REPOSITORY / "bench/shim_time.py"), "task.py", "own"
                )
                return float((folder / "own").read_text()) / whole.seconds

            theirs, ours = compare(EMPTY)
            yield timing.smaller("Empty task", theirs.seconds, ours.seconds, "s", 25)
            for name, code in TASKS.items():
                theirs, ours = compare(code)
                yield timing.smaller(f"{name} task", theirs.seconds, ours.seconds, "s", 4)
                share = statistics.median(shim_share() for _ in range(3 * rounds))
                figures = (ours.seconds, share * ours.seconds, "s", f"{share:.1%}", "at most 10%")
                yield timing.row("... the shim's part of it", *figures, share <= 0.1)
            yield timing.smaller("Sensor task, memory", theirs.megabytes, ours.megabytes, "MB", 2)
    many, few = (len(list(venv.glob("lib/*/*/*.dist-info"))) for venv in (image, shim))
    yield timing.row("postgres venv, packages", many, few, "", "-", "at most 30", few <= 30)
    yield timing.smaller("postgres venv, disk", _megabytes(image), _megabytes(shim), "MB", 3)


def _install(uv: Uv, path: Path, pins: list[str]) -> Path:
    uv.create_venv(path)
    uv.run(
        *("pip", "install", "--python", str(path), "--compile-bytecode", *pins),
        doing="install a venv to measure",
    )
    return path


def _megabytes(folder: Path) -> float:
    return sum(path.lstat().st_blocks for path in folder.rglob("*")) * 512 / 1e6
