"""Operator cases: from TOML to calls in the harness, and from calls to tests in a cell."""

import json
import random
import re

import pytest
import tomli
import tomlkit
from case_files import group
from sandbox import REPOSITORY

from leoflow_compat.errors import CompatError
from leoflow_compat.operator_cases.loading import FACTORIES, load_calls

CASE_FILES = sorted(REPOSITORY.glob("smoke/*/*.toml"))
SQL = {"type": "sql", "sql": "SELECT 1"}


def test_case_becomes_a_plain_call(load, tmp_path):
    assert load(SQL | {"args": {"autocommit": True}, "returns": [[1]]}) == [
        {
            "file": f"{tmp_path.name}/cases.toml",
            "case": "sql",
            "task_id": "sql",
            "module": "airflow.providers.common.sql.operators.sql",
            "name": "SQLExecuteQueryOperator",
            "arguments": {"sql": "SELECT 1", "conn_id": "db", "autocommit": True},
            "expect": {"returns": [[1]]},
        }
    ]


def test_task_id_is_the_given_one_or_the_factorys_default(load):
    calls = load(
        SQL | {"task_id": "mine"},
        {"type": "http", "method": "PUT", "endpoint": "/"},
        {"type": "operator", "class": "a.b.GCSListObjectsOperator"},
        {"type": "operator", "class": "a.b.S3ListOperator"},
    )
    assert [c["task_id"] for c in calls] == ["mine", "http_put", "gcs_list_objects", "s3_list"]


def test_step_ids_need_be_unique_only_in_their_group(load):
    calls = load(SQL, group(SQL, task_id="a"), group(SQL, task_id="b"))
    assert [call["task_id"] for call in calls] == ["sql", "a.sql", "b.sql"]


def test_nearest_conn_id_wins(load):
    calls = load(SQL, group(SQL, SQL | {"task_id": "own", "conn_id": "step"}, conn_id="group"))
    assert [call["arguments"]["conn_id"] for call in calls] == ["db", "group", "step"]


def test_factory_wraps_its_steps_in_operators_of_its_own(load):
    step = {"type": "s3_list", "url": "s3://${name}"}
    calls = load({"type": "s3_bucket", "task_id": "b", "objects": {"k": "v"}, "step": [step]})
    ids = [call["task_id"] for call in calls]
    assert ids == ["b.create_bucket", "b.put_1", "b.s3_list", "b.delete_bucket"]


@pytest.mark.parametrize(
    ("case", "key", "short", "long"),
    [
        ({"type": "s3_list"}, "url", "s3://b/a b/c?d#e", {"bucket": "b", "key": "a b/c?d#e"}),
        ({"type": "operator"}, "class", "a.b.C", {"module": "a.b", "name": "C"}),
        ({"type": "http"}, "endpoint", "/a?to=http://b", {"path": "/a", "query": "to=http://b"}),
        (SQL, "raises", "OSError: a: b", {"name": "OSError", "message": "a: b"}),
    ],
)
def test_short_form_means_the_same_as_the_table(load, case, key, short, long):
    assert load(case | {key: short}) == load(case | {key: long})


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"sql": "x"}, "case 2: type: this key is required"),
        ({"type": "sqll"}, 'case 2: type: there is no "sqll" here. Did you mean sql'),
        ({"type": "sql", "task_id": "q"}, "case 2 (q): sql: this key is required"),
        (SQL | {"retruns": 1}, "case 2: retruns: unknown key. Did you mean returns?"),
        (SQL | {"sql": 1}, "case 2: sql: must be SQL as text"),
        (SQL | {"task_id": "a b"}, "task_id: use 1 to 100 letters"),
        (SQL | {"task_id": "first"}, 'task_id: "first" is used twice in this folder'),
        (SQL | {"returns": 1, "raises": "E"}, "case 2: raises and returns exclude each other"),
        (SQL | {"raises": "not found"}, 'raises: write it as in "AirflowException: 404"'),
        (SQL | {"returns": [tomlkit.date("2024-02-29")]}, "returns: holds a date"),
        (SQL | {"includes": {}}, "includes: "),
        (SQL | {"args": {"sql": "x"}}, "args.sql: the case's own keys set this"),
        (SQL | {"sql": "DROP ${nmae}"}, "sql: unknown placeholder ${nmae}. Did you mean name?"),
        ({"type": "s3_delete_bucket", "force_delete": "yes"}, "force_delete: "),
        ({"type": "s3_list", "url": "bucket/key"}, "url: write it as in"),
        ({"type": "http", "endpoint": "http://127.0.0.1/a"}, "endpoint: write it as in"),
        ({"type": "operator", "class": "Bash"}, "class: write it as in"),
        ({"type": "operator", "class": "a.B", "conn_id": "c"}, "conn_id: move it into args"),
        (group(), "case 2: step: "),
        (group(SQL, SQL), 'step[2].task_id: "sql" is used twice in this group'),
        (group(SQL, {"type": "sql"}), "step[2].sql: this key is required"),
        (group(SQL | {"sql": "${x}"}), "step[1].sql: unknown placeholder"),
        (group(group(SQL)), 'step[1]: type: there is no "group" here'),
    ],
)
def test_mistake_names_the_file_the_case_and_the_key(load, tmp_path, case, message):
    with pytest.raises(CompatError, match=re.escape(message)) as caught:
        load(SQL | {"task_id": "first"}, case)
    assert str(caught.value).startswith(f"{tmp_path / 'cases.toml'}: case 2")


def test_case_without_a_connection_is_refused(load):
    with pytest.raises(CompatError, match="case 1: conn_id: this key is required"):
        load(SQL, conn_id=None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "case: this key is required"),
        ("[case]\ntype = 'sql'", "double brackets"),
        ("[[cases]]\ntype = 'sql'", "cases: unknown key. Did you mean case?"),
        ("case = [1]", "case 1: must be a table"),
    ],
)
def test_file_of_another_shape_is_refused(tmp_path, text, message):
    (tmp_path / "cases.toml").write_text(text, encoding="utf-8")
    with pytest.raises(CompatError, match=re.escape(message)):
        load_calls(tmp_path)


def test_file_saved_on_windows_gives_the_same_calls(tmp_path):
    text = 'conn_id = "db"\n[[case]]\ntype = "sql"\nsql = """\nSELECT\n\'é\'"""\n'
    (tmp_path / "a.toml").write_text(text, encoding="utf-8")
    clean = load_calls(tmp_path)
    (tmp_path / "a.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_calls(tmp_path) == clean


def test_damaged_case_gives_calls_or_a_worded_error(load):
    def tables(table):
        return [table, *table.get("step", [])]

    chance = random.Random(1)
    texts = [path.read_text(encoding="utf-8") for path in CASE_FILES]
    junk = ["", "x", "${", 0, 1.5, float("nan"), True, [], [[]], ["x"], {}, {"type": 1}]
    refused = 0
    for _ in range(200):
        case = chance.choice(tomli.loads(chance.choice(texts))["case"])
        table = chance.choice(tables(case))
        table[chance.choice([*table, "args", "raises", "step"])] = chance.choice(junk)
        try:
            json.dumps(load(case), allow_nan=False)
        except CompatError:
            refused += 1
    assert 0 < refused < 200


def test_committed_cases_load():
    assert all(load_calls(path.parent) for path in CASE_FILES)


def test_manual_lists_every_type_and_its_examples_load(tmp_path):
    manual = (REPOSITORY / "docs" / "operator-cases.md").read_text(encoding="utf-8")
    assert [kind for kind in FACTORIES if f"`{kind}`" not in manual] == []
    for number, example in enumerate(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)):
        (tmp_path / f"{number}.toml").write_text(example, encoding="utf-8")
    assert len({call["case"] for call in load_calls(tmp_path)}) == 3
