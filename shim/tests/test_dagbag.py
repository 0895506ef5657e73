"""DagBag, as a project's own tests use it."""

from pathlib import Path

import pytest
from airflow.models import DagBag

HEADER = "from airflow.sdk import DAG, BaseOperator, dag\n"


def write(files):
    for name, text in files.items():
        Path("dags", name).parent.mkdir(parents=True, exist_ok=True)
        Path("dags", name).write_text(HEADER + text if name.endswith(".py") else text)
    return Path("dags").absolute()


def test_dags_are_found_however_they_are_written():
    folder = write(
        {
            "a.py": "with DAG('block'): BaseOperator(task_id='t')\nheld = DAG('held')\nDAG('lost')",
            "more/b.py": "@dag\ndef called(): ...\ncalled()\n@dag\ndef uncalled(): ...",
        }
    )
    bag = DagBag(dag_folder=folder, include_examples=False)
    assert (bag.dag_ids, bag.size(), bag.import_errors) == (["block", "held", "called"], 3, {})
    assert (bag.get_dag("called").fileloc, bag.get_dag("x")) == (str(folder / "more/b.py"), None)
    assert sorted((stat.file, stat.task_num) for stat in bag.dagbag_stats) == [
        ("a.py", 1),
        ("more/b.py", 0),
    ]
    assert DagBag(str(folder / "a.py")).dag_ids == ["block", "held"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("with DAG('b'): pass\nimport no_such_module", "No module named 'no_such_module'"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("with DAG('b'): t = BaseOperator(task_id='t'); t >> t", "AirflowDagCycleException"),
        ("d = DAG('b', schedule='61 * * * *')", "AirflowTimetableInvalid"),
        ("d = DAG('good')", "AirflowDagDuplicatedIdException"),
        ("while True: pass", "took over 0.5 s"),
    ],
)
def test_a_bad_file_is_listed_and_the_others_load(monkeypatch, source, cause):
    if "while" in source:
        monkeypatch.setenv("AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT", "0.5")
    folder = write({"a.py": "d = DAG('good')", "b.py": source})
    bag = DagBag(folder)
    assert (bag.dag_ids, list(bag.import_errors)) == (["good"], [str(folder / "b.py")])
    assert cause in bag.import_errors[str(folder / "b.py")]


def test_safe_mode_runs_only_files_that_speak_of_dags(monkeypatch):
    (write({"a.py": ""}) / "script.py").write_text("1 / 0")
    monkeypatch.setenv("AIRFLOW__CORE__DAGS_FOLDER", "dags")
    assert DagBag().import_errors == {}
    assert list(DagBag(safe_mode=False).import_errors) == ["dags/script.py"]


@pytest.mark.parametrize(
    ("syntax", "rules", "kept"),
    [
        ("glob", "\ufeffold/  # gone\r\n", "a b sub_a"),
        ("glob", "a.py", "b old_c"),
        ("glob", "/a.py", "b old_c sub_a"),
        ("glob", "*.py\n!b.py", "b"),
        ("glob", "**/[!ab].p?", "a b sub_a"),
        ("regexp", "^(sub|b)", "a old_c"),
    ],
)
def test_ignored_files_are_left_out(monkeypatch, syntax, rules, kept):
    monkeypatch.setenv("AIRFLOW__CORE__DAG_IGNORE_FILE_SYNTAX", syntax)
    files = {f"{n}.py": f"d = DAG({n.replace('/', '_')!r})" for n in ("a", "b", "old/c", "sub/a")}
    folder = write({**files, ".airflowignore": rules})
    (folder / "sub/loop").symlink_to(folder)
    assert DagBag(folder).dag_ids == kept.split()
