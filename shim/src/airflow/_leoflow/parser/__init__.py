"""Parser mode: reads a DAG file's structure with no provider installed."""

import json
import os
import sys
from typing import Any


def parse(
    dag_file: str | os.PathLike[str], timeout: float = 60, *, leoflow: str | None = None
) -> dict[str, Any]:
    """Return the report on a DAG file. It is loaded in a process of its own, as it is a program."""
    import subprocess

    import airflow

    home = os.path.dirname(os.path.dirname(airflow.__file__))
    path = os.pathsep.join(filter(None, (home, os.environ.get("PYTHONPATH"))))
    release = [f"--leoflow={leoflow}"] if leoflow else []
    done = subprocess.run(
        [sys.executable, "-m", __name__, *release, "--", os.fspath(dag_file)],
        env={**os.environ, "PYTHONPATH": path},
        stdout=subprocess.PIPE,
        timeout=timeout,
        check=True,
    )
    report: dict[str, Any] = json.loads(done.stdout)
    return report
