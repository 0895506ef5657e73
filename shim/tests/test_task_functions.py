"""The runner finds a task's function by its name in the DAG's module."""

import importlib
import sys
import textwrap
from pathlib import Path
from unittest import mock

import pytest

HEADER = """from airflow.providers.standard.operators.python import PythonOperator as Op
from airflow.sdk import DAG, dag, task
"""


@pytest.fixture
def load(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)

    def load(source, name="sales"):
        Path(f"{name}.py").write_text(HEADER + textwrap.dedent(source))
        importlib.invalidate_caches()
        return importlib.import_module(name)

    yield load
    for name in ("sales", "factory"):
        sys.modules.pop(name, None)


def run(module, name):
    found = getattr(module, name)
    return getattr(found, "function", found)()


@pytest.mark.parametrize(
    "source",
    [
        "@dag\ndef d():\n  @task\n  def rows(): return 7\n  rows(), rows()\nd()",
        "@dag\ndef d():\n  n = 7\n  @task(task_id='other')\n  def rows(): return n\n  rows()\nd()",
        "@dag\ndef d():\n  def rows(): return 7\n  Op(task_id='t', python_callable=rows)\nd()",
        "with DAG('d'):\n  for _ in 'ab':\n    @task\n    def rows(): return 7\n    rows()",
        "with DAG('d'):\n  @task\n  def rows(): return 7\n  rows = rows()",
        "def rows(): return 7\nrows = Op(task_id='t', python_callable=rows, dag=DAG('d'))",
        "def rows(): return 7\nwith DAG('d'): task(rows)()",
        "@dag\ndef d():\n  @task\n  def rows(): return 7 or n\n  rows()\n  if 0: n = 1\nd()",
        "@dag\ndef d():\n  def rows(): return 7\n  for n in 'ab':\n"
        "    Op(task_id=n, python_callable=rows)\nd()",
    ],
)
def test_a_name_with_one_meaning_is_found(load, source):
    module = load(source)
    assert run(module, "rows") == 7
    assert run(importlib.reload(module), "rows") == 7


def test_a_dag_that_a_helper_module_builds_is_covered(load):
    load("@dag\ndef d():\n  @task\n  def rows(): return 7\n  rows()", "factory")
    assert run(load("import factory\nfactory.d()"), "rows") == 7


@pytest.mark.parametrize(
    "source",
    [
        "def make(n):\n  @task\n  def rows(): return n\n  rows()\nwith DAG('d'): make(1), make(2)",
        "with DAG('d'):\n  for n in (1, 2):\n    @task\n    def rows(n=n): return n\n    rows()",
        "with DAG('d'):\n  @task\n  def rows(): 1\n  rows()\n  @task\n  def rows(): 2\n  rows()",
        "def rows(): 1\n@dag\ndef d():\n  @task\n  def rows(): 2\n  rows()\nd()",
        "with DAG('d'):\n  for n in (1, 2):\n    @task\n    def rows(*, n=n): 1\n    rows()",
        "with DAG('d'):\n  for n in (1, 1.0):\n    @task\n    def rows(n=n): 1\n    rows()",
        "with DAG('d'):\n  @task\n  def rows(): 1\n  rows()\nrows = 5",
        "@task\ndef rows(): 1\n@dag\ndef d():\n  @task\n  def rows(): 2\n  rows()\nd()",
        "@dag\ndef rows():\n  @task\n  def rows(): 2\n  rows()\nrows()",
    ],
)
def test_a_name_with_two_meanings_runs_neither(load, source):
    with pytest.raises(AttributeError, match=r"'rows' .* has two meanings.*a name of its own"):
        run(load(source), "rows")


def test_other_code_still_gets_the_modules_own_attribute(load):
    module = load("def rows(): return 1\n@dag\ndef d():\n  @task\n  def rows(): 2\n  rows()\nd()")
    assert module.rows() == 1
    with mock.patch("sales.rows", return_value=3):
        assert module.rows() == 3
    with pytest.raises(AttributeError, match="has no attribute 'other'"):
        run(module, "other")


def test_the_runner_gets_the_decorator_with_the_right_callback(load):
    module = load("""
        @dag
        def d():
            @task.bash(on_failure_callback=print)
            def once(): ...
            @task(on_failure_callback=print)
            def twice(): ...
            once(), twice(), twice.override(on_failure_callback=repr)()
        d()
    """)
    assert module.once.kwargs["on_failure_callback"] is print
    assert module.once.operator_class.custom_operator_name == "@task.bash"
    assert module.twice.kwargs["on_failure_callback"] is None


def test_the_error_names_the_tasks_that_disagree(load):
    module = load("""
        with DAG("d"):
            for name, n in zip("abc", (1, 1, 2)):
                def rows(n=n): ...
                Op(task_id=name, python_callable=rows)
            for name in "xy":
                Op(task_id=name, python_callable=len)
        len = 5
    """)
    with pytest.raises(AttributeError, match="the tasks 'a' and 'c' run different functions"):
        run(module, "rows")
    with pytest.raises(AttributeError, match="the function of the task 'x' and also 5"):
        run(module, "len")


def test_a_dag_that_is_made_after_the_import_leaves_the_module_alone(load):
    module = load("def make():\n  with DAG('d'): task(len)('')")
    module.make()
    exec("make()", {"__name__": "sales", "make": module.make})
    assert type(module) is type(sys)
