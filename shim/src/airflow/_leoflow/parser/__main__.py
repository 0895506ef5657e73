"""Prints the report on a DAG file as JSON. The exit status is 0 whenever there is a report."""

import argparse
import contextlib
import json
import os
import sys

from airflow._leoflow import task_output
from airflow._leoflow.parser.policy import policy_for
from airflow._leoflow.parser.report import report_on


def main(arguments: list[str]) -> None:
    options = argparse.ArgumentParser(prog="python -m airflow._leoflow.parser")
    options.add_argument("dag_file")
    options.add_argument("--leoflow", metavar="RELEASE", help="by default, the newest")
    given = options.parse_args(arguments)
    try:
        policy = policy_for(given.leoflow)
    except ValueError as error:
        options.error(str(error))
    # Whatever the DAG or its children print goes to stderr, and they get no input.
    with os.fdopen(os.dup(1), "w") as output:
        os.dup2(2, 1)
        task_output.remember()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        print(json.dumps(report_on(given.dag_file, policy)), file=output)
    with contextlib.suppress(ValueError):
        sys.stdout.flush()
    # Threads that the DAG started must not keep the parser alive.
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1:])
