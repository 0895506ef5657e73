"""What a type checker finds in a DAG file, from the installed wheel."""

import re
import subprocess
import sys
from pathlib import Path

DAG_FILE = """
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator, PythonVirtualenvOperator
from airflow.sdk import DAG, TaskGroup, dag, get_current_context, task, task_group
from airflow.sdk import Dag  # wrong

@task
def double(n: int) -> int:
    return 2 * n + len(get_current_context().get("ds", ""))

@task.bash(retries=2)
def script(name: str) -> str:
    return get_current_context()["dss"]  # wrong

@task_group
def group(n: int) -> None: ...

@dag(schedule="@daily", tags=["x"])
def report(days: int = 1) -> None: ...

@dag("named", catchup=False)
def named() -> None: ...

@dag(dag_id="keyword")
def keyword() -> None: ...

@dag(shedule="@daily")  # wrong
def misspelt() -> None: ...

report(days=2).get_task("t")
report(dyas=2)  # wrong
DAG("d", shedule="@daily")  # wrong
with DAG("d", schedule=None) as made, TaskGroup("g"):
    double(1) >> script("a") >> [BashOperator(task_id="b", bash_command="true"), group(1)]
    double.override(task_id="again")(n=2) >> PythonOperator(task_id="p", python_callable=print)
    double("one")  # wrong
    script()  # wrong
    BashOperator(task_id="c")  # wrong
    made.dag_idd  # wrong
"""


def test_mypy_finds_each_mistake_and_nothing_else():
    Path("dag.py").write_text(DAG_FILE)
    said = subprocess.run([sys.executable, "-m", "mypy", "dag.py"], capture_output=True, text=True)
    found = set(map(int, re.findall(r"^dag.py:(\d+): error", said.stdout, re.M)))
    wrong = {n for n, line in enumerate(DAG_FILE.splitlines(), 1) if line.endswith("# wrong")}
    assert found == wrong, said.stdout + said.stderr
