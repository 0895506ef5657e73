"""What a DAG author waits for and ships: a warm `check`, and the size of a task's packages."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from uv import find_uv_bin

from bench import timing
from bench.timing import BIN, REPOSITORY

COMMAND = BIN / "leoflow-compat"
EXAMPLE = REPOSITORY / "examples" / "postgres"
# What Leoflow 0.5 installs in its image.
TASK_SDK = "apache-airflow-task-sdk==1.3.1"


def measure(folder: Path, rounds: int) -> Iterator[str]:
    for number in range(100):
        copy = Path(shutil.copytree(EXAMPLE, folder / "many" / str(number)))
        for file in (copy / "dag.py", copy / "leoflow.yaml"):
            file.write_text(file.read_text().replace("postgres_connection_test", f"dag_{number}"))
    sides = [partial(timing.run, [COMMAND, "check", path], folder) for path in (EXAMPLE, "many")]
    sides[0]()
    one, many = (cost.seconds for cost in timing.medians(sides, rounds))
    yield timing.within("A warm `check` of the postgres example / one second", 1, one, "s", 1)
    yield timing.within("`check` of 100 projects / of one", one, many, "s", 20)

    uv = find_uv_bin()
    (empty := folder / "empty").mkdir()
    (empty / "dexaflow.yaml").write_text("dag_id: empty\n")
    for name, project, listed, goal in [
        ("An empty project", empty, [], 15),
        ("The postgres example", EXAMPLE, ["apache-airflow-providers-postgres"], 4),
    ]:
        theirs, ours = folder / "theirs", folder / f"ours-{goal}"
        for venv in (theirs, ours):
            timing.run([uv, "venv", "--allow-existing", "--python", "3.11", venv], folder)
        wanted = ["--compile-bytecode", TASK_SDK, *listed]
        timing.run([uv, "pip", "install", "--python", theirs, *wanted], folder)
        timing.run([COMMAND, "install", project, "--python", ours], folder)
        sizes = _mebibytes(theirs), _mebibytes(ours)
        yield timing.smaller(f"{name}'s packages, in Leoflow's image / ours", *sizes, "MiB", goal)


def _mebibytes(venv: Path) -> float:
    """The disk that the packages take, with their bytecode."""
    return sum(path.lstat().st_blocks for path in (venv / "lib").rglob("*")) * 512 / 2**20
