"""The published evidence for classes, and how it follows the verdicts that it came from."""

import json
import shutil

import pytest
from publishing import NIGHT, command, declare, put

from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError
from leoflow_compat.results import class_table, classes, support
from leoflow_compat.results.inputs import Inputs

MODULE, TABLE = "airflow.providers.alpha.hooks.a", "reports/classes/alpha.tsv"
SWEPT = {"AHook": "imports only", "BHook": "imports only", "CHook": "does not import"}


def run(box, cell, levels, status="pass", folder=None, **fields):
    found = [
        {"module": MODULE, "name": name, "kind": "hook", "connection_types": ["a"], "level": level}
        for name, level in levels.items()
    ]
    project = Project(box.root)
    inputs = {"shim": Inputs(project).shim.digest, "airflow": "3.2.2"}
    put(folder or project.results, cell, status, classes=found, inputs=inputs, **fields)


def publish(box):
    """The levels that a fresh clone has, which `check` and the site must read alike."""
    command(box, "report")
    shutil.rmtree(box.root / "reports/results", ignore_errors=True)
    command(box, "report", "--check")
    found = class_table.load(box.root / "reports", "alpha")
    assert found == support.published(Project(box.root)).classes().get("alpha", [])
    return {each.name: each.levels["3.2"] for each in found}


@pytest.fixture
def box(sandbox):
    declare(sandbox)
    sandbox.append("matrix.toml", '[sweep]\nminors = ["3.2"]')
    sandbox.write("locks/providers.txt", "alpha\n")
    run(sandbox, "alpha-3.2", {"AHook": "emulator"})
    run(sandbox, "alpha-3.2-sweep", SWEPT, "known-gap")
    assert publish(sandbox) == SWEPT | {"AHook": "emulator"}
    return sandbox


def test_a_class_has_a_line_and_no_table_gives_one_level_for_a_whole_provider(box):
    assert box.read(TABLE).splitlines()[1] == (
        f"{MODULE}\tAHook\thook\ta\temulator: 3.2; imports only: 3.2-sweep\t-"
    )
    assert "AHook" not in box.read("reports/support.json")
    for page in ("README", "providers", "airflow-3.2"):
        text = box.read(f"reports/{page}.md")
        assert "| 1 hook on an emulator, 1 imported, 1 failing to import |" in text
    assert "| 3.2 | hooks | 0 | 0 | 1 | 0 | 0 | 1 | 1 |" in box.read("reports/providers.md")


@pytest.mark.parametrize(
    ("status", "changes"), [("pass", {"BHook": "emulator"}), ("fail", {}), ("error", {})]
)
def test_a_new_verdict_replaces_its_cells_levels_and_a_red_one_gives_none(box, status, changes):
    run(box, "alpha-3.2", {"BHook": "emulator"}, status)
    assert publish(box) == SWEPT | changes


def test_a_red_sweep_still_tells_what_imports(box):
    run(box, "alpha-3.2-sweep", SWEPT, "fail")
    assert publish(box)["CHook"] == "does not import"


def test_levels_go_while_their_verdict_is_stale_and_return_with_it(box):
    table = box.read(TABLE)
    box.replace("matrix.toml", "3.2.2", "3.2.3")
    assert publish(box) == {}
    box.replace("matrix.toml", "3.2.3", "3.2.2")
    publish(box)
    assert box.read(TABLE) == table


def test_an_edited_level_fails_the_check_and_makes_its_cell_stale(box):
    box.replace(TABLE, "emulator", "real server")
    assert "lack their lines in reports/classes: alpha-3.2." in command(
        box, "report", "--current", status=1
    )
    assert "alpha.tsv" in command(box, "report", "--check", status=1)
    assert publish(box) == SWEPT
    assert "| stale 1.2.3 |" in box.read("reports/README.md")


def test_a_merge_conflict_keeps_the_levels_of_the_verdict_that_wins(box):
    ours = {path: box.read(path) for path in (TABLE, "reports/support.json")}
    run(box, "alpha-3.2", {"BHook": "emulator"}, finished="2027-01-03T00:00:00Z")
    later = publish(box)
    for path, text in ours.items():
        box.write(path, f"<<<<<<< ours\n{text}=======\n{box.read(path)}>>>>>>> theirs\n")
    with pytest.raises(CompatError, match=r"alpha\.tsv is damaged"):
        class_table.load(box.root / "reports", "alpha")
    assert publish(box) == later


def test_the_file_of_a_provider_that_is_gone_is_removed_and_a_users_own_is_not(box):
    mine = box.write("reports/classes/mine.tsv", "mine")
    declare(box, official=["beta"])
    publish(box)
    assert list(mine.parent.iterdir()) == [mine]


def test_a_result_cannot_choose_where_a_file_is_written(box):
    run(box, "beta-3.2", {"AHook": "emulator"}, provider="../../planted")
    command(box, "report")
    assert [path.name for path in box.root.rglob("*.tsv")] == ["alpha.tsv"]


def test_the_nightly_keeps_the_levels_of_cells_that_it_does_not_repeat(box):
    command(box, "nightly", "plan", "alpha-3.2")
    run(box, "alpha-3.2", {"BHook": "emulator"}, folder=box.root / NIGHT / "shards")
    command(box, "nightly", "report")
    [found] = support.Support.load(box.root / NIGHT / "history/support.json").classes().values()
    assert {each.name: each.levels["3.2"] for each in found} == SWEPT | {"BHook": "emulator"}


def test_check_gives_the_level_of_each_class_that_a_dag_uses(box):
    box.write("dag/leoflow.yaml", "dag_id: d\ndependencies:\n  - apache-airflow-providers-alpha")
    source = f"""
        from airflow.sdk import DAG, task

        with DAG("d"):
            @task
            def work():
                from {MODULE} import AHook, NewHook
            work()
    """
    box.write("dag/dag.py", source)
    check = ("check", "--quick", "--airflow", "3.2", "dag")
    said = "  Evidence for AHook: emulator\n  Evidence for NewHook: none on this minor\n"
    assert said in command(box, *check)
    [provider] = json.loads(command(box, *check, "--json"))["providers"]
    place = {"module": MODULE, "file": "dag/dag.py", "line": 7}
    assert provider["classes"][0] == place | {"name": "AHook", "level": "emulator"}


def test_the_line_of_a_provider_without_hooks_tells_of_its_operators():
    found = [
        classes.ProviderClass("a", "m", name, "operator", (), {"3.2": "unit tests"})
        for name in "AB"
    ]
    assert classes.line(found, "3.2") == "2 operators by unit tests"
    assert classes.line(found, "3.2", "hook") == classes.line(found, "3.3") == ""
