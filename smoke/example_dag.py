"""Runs a provider's connection-test DAG from examples/."""

from pathlib import Path

from leoflow_runner import run_function, task_ids

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


def run_example(provider):
    """Run each task as Leoflow does, and return what it would store, by task id."""
    file = EXAMPLES / provider / "dag.py"
    return {name: run_function(file, name).xcom for name in task_ids(file)}
