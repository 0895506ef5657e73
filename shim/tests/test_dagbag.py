"""DagBag, as a project's own tests use it."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from airflow.dag_processing import dagbag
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
        ("glob", "/*.py", "old_c sub_a"),
        ("glob", "/s**.py", "a b old_c"),
        ("glob", "/sub?a.py\n[\nb.py/\nXa.py", "a b old_c sub_a"),
        ("glob", "!b.py\n*.py\n!c.py\n!sub/a.py", "old_c sub_a"),
        ("glob", "[a].py", "b old_c"),
        ("regexp", "b\\.py\nold", "a sub_a"),
        ("regexp", "^(sub|b)", "a old_c"),
    ],
)
def test_ignored_files_are_left_out(monkeypatch, syntax, rules, kept):
    monkeypatch.setenv("AIRFLOW__CORE__DAG_IGNORE_FILE_SYNTAX", syntax)
    files = {f"{n}.py": f"d = DAG({n.replace('/', '_')!r})" for n in ("a", "b", "old/c", "sub/a")}
    folder = write({**files, ".airflowignore": rules})
    (folder / "sub/loop").symlink_to(folder)
    assert DagBag(folder).dag_ids == kept.split()


def test_a_dag_with_both_a_block_and_a_name_is_found():
    assert DagBag(write({"a.py": "with DAG('d') as d: pass"})).dag_ids == ["d"]


def test_a_folders_rules_start_from_it_and_win_over_those_above():
    files = {f"{n}.py": f"d = DAG({n.replace('/', '_')!r})" for n in ("a", "X/a", "X/b", "X/c")}
    folder = write({**files, ".airflowignore": "a.py\n/X/c.py", "X/.airflowignore": "!/a.py"})
    (folder / "X/loop").symlink_to(folder / "X")
    for name in ("notes.md", "notes.txt"):
        (folder / name).write_text("On airflow and its dags.")
    bag = DagBag(folder)
    assert (bag.dag_ids, bag.import_errors, len(bag.dagbag_stats)) == (["X_a", "X_b"], {}, 2)


def test_a_mended_file_loses_its_error_and_is_named_from_its_bundle():
    folder = write({"a.py": "def f(): 1 / 0\ndef g(): f()\ng()"})
    bag = DagBag(folder, bundle_path=folder, collect_dags=False)
    assert (bag.import_errors, bag.process_file(folder / "absent.py")) == ({}, [])
    assert bag.process_file(folder / "a.py") == []
    assert bag.import_errors["a.py"].count("  File ") == 2
    write({"a.py": "d = DAG('d')"})
    for _ in range(2):
        [dag] = bag.process_file(folder / "a.py")
    assert (bag.import_errors, bag.dags, dag.relative_fileloc) == ({}, {"d": dag}, "a.py")


def test_an_id_that_is_taken_is_an_error_whichever_file_comes_first():
    folder = write({"a.py": "d = DAG('d')", "b.py": "d = DAG('d')"})
    bag = DagBag(folder / "b.py")
    bag.process_file(folder / "a.py")
    assert bag.import_errors[str(folder / "a.py")].endswith(f"b.py and {folder}/a.py")


def test_the_slowest_file_is_listed_first(monkeypatch):
    clock = SimpleNamespace(monotonic=iter([10, 11, 20, 27]).__next__)
    monkeypatch.setattr(dagbag, "time", clock)
    stats = DagBag(write({"a.py": "", "b.py": ""})).dagbag_stats
    assert [(stat.file, stat.duration.total_seconds()) for stat in stats] == [
        ("b.py", 7),
        ("a.py", 1),
    ]


def test_a_negative_timeout_is_none_and_ctrl_c_stops_the_loading(monkeypatch):
    monkeypatch.setenv("AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT", "-1")
    folder = write({"a.py": "import signal\nraise KeyboardInterrupt(*signal.getitimer(0))"})
    with pytest.raises(KeyboardInterrupt, match=r"^.0.0, 0.0.$"):
        DagBag(folder)


@pytest.mark.parametrize("text", ["airflow", "dag", "asset"])
def test_safe_mode_needs_two_words(text):
    Path("a.py").write_text(f"1 / 0  # {text}")
    assert DagBag(".").import_errors == {}
