"""Looks secrets up as a task does whose settings name a secrets backend."""

import json
import os
import subprocess
import sys

_TASK = """
import json, sys
from airflow.sdk import Connection, Variable

with open(sys.argv[2], "w") as file:
    json.dump(eval(sys.argv[1]), file)
"""


def look_up(expression, backend, options, folder):
    """The value of an expression that uses `Connection` and `Variable`.

    Airflow reads these settings as it starts, so this runs in a process of its own.
    """
    settings = {
        "AIRFLOW__SECRETS__BACKEND": f"{backend.__module__}.{backend.__name__}",
        "AIRFLOW__SECRETS__BACKEND_KWARGS": json.dumps(options),
    }
    answer = folder / "answer.json"
    command = [sys.executable, "-c", _TASK, expression, answer]
    subprocess.run(command, env=os.environ | settings, check=True)
    return json.loads(answer.read_text())
